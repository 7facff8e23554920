use super::json::{Put, put, remove, remove_items, value};
use super::syntax::Syntax;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

/// Settings in many layouts: each `~` becomes some spacing or comment, and each `;` an optional comma.
fn settings() -> impl Strategy<Value = String> {
    let shapes = vec![
        "~",
        "~{~}~",
        r#"~{~"a":~1~;~}~"#,
        r#"{~"hooks":~{~}~;~}~"#,
        r#"{~"hooks": {~"E": [~]~;~}~,~"z": [1]~}"#,
        r#"{~"a": "é"~,~"hooks": {~"D": [~1~]~,~"E": [~{"x": 1}~,~2~;~]~;~}~}~"#,
    ];
    let gaps = vec!["", "", " ", "\n", "\n  ", "\n\t", " \n    ", "\n\n", " // c, }\n", "/* , */", "\n  // d\n  "];
    let fillings = prop::collection::vec((prop::sample::select(gaps), any::<bool>()), 32);
    (prop::sample::select(shapes), fillings, any::<bool>()).prop_map(|(shape, fillings, is_crlf)| {
        let mut fillings = fillings.into_iter();
        let fill = |character| match character {
            '~' => fillings.next().unwrap().0.into(),
            ';' => if fillings.next().unwrap().1 { "," } else { "" }.into(),
            other => String::from(other),
        };
        shape.chars().map(fill).collect::<String>().replace('\n', if is_crlf { "\r\n" } else { "\n" })
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 4000, ..Config::default() })]

    #[test]
    fn removing_undoes_adding(text in settings(), is_in_order: bool) {
        let item = json!({"hooks": [{"command": "a\n\"b\""}]});
        let once = put(Some(&text), &["hooks", "E"], Put::Items(std::slice::from_ref(&item))).unwrap();
        let twice = put(Some(&once), &["hooks", "F"], Put::Items(std::slice::from_ref(&item))).unwrap();
        let said = value(&twice).unwrap();
        let list = said["hooks"]["E"].as_array().unwrap();
        prop_assert_eq!((list.last(), &said["hooks"]["F"]), (Some(&item), &json!([item])));

        let last = (list.len() - 1).to_string();
        let mut places = [["hooks", "F", "0"], ["hooks", "E", &last]];
        places.rotate_left(is_in_order.into());
        let restored = places.iter().fold(twice.clone(), |text, place| remove(&text, place).unwrap().unwrap());
        prop_assert_eq!(restored, text, "by way of {:?}", twice);
    }

    #[test]
    fn many_items_come_and_go_as_single_ones_do(text in settings(), goes in prop::collection::vec(any::<bool>(), 7)) {
        let (place, items) = (["hooks", "E"], [json!(3), json!([4]), json!({"five": 5}), json!(6), json!(7)]);
        let push = |text: String, item| put(Some(&text), &place, Put::Items(std::slice::from_ref(item))).unwrap();
        let filled = put(Some(&text), &place, Put::Items(&items)).unwrap();
        prop_assert_eq!(value(&filled).unwrap(), value(&items.iter().fold(text, push)).unwrap());

        let length = value(&filled).unwrap()["hooks"]["E"].as_array().unwrap().len();
        let indices: Vec<_> = (0..length).filter(|index| goes[*index]).collect();
        let drop_one = |text: String, index: &usize| remove(&text, &["hooks", "E", &index.to_string()]).unwrap().unwrap();
        let one_by_one = indices.iter().rev().fold(filled.clone(), drop_one);
        let at_once = remove_items(&filled, &place, &indices).unwrap().unwrap();
        prop_assert_eq!(value(&at_once).unwrap(), value(&one_by_one).unwrap());
        prop_assert_eq!(at_once.matches(['/', '*']).count(), one_by_one.matches(['/', '*']).count());
    }

    #[test]
    fn removing_keeps_comments_and_all_else(text in settings(), key in "a|z") {
        let mut expected = value(&text).unwrap();
        expected.as_object_mut().unwrap().remove(&key);
        let removed = remove(&text, &[&key]).unwrap().unwrap_or_default();
        prop_assert_eq!(value(&removed).unwrap(), expected);
        // A comment between a key and its value goes with them.
        let within = usize::from(text.contains("\"a\": // c"));
        prop_assert!(removed.matches("// c").count() + within >= text.matches("// c").count());
    }
}

#[test]
fn a_file_that_adding_made_goes_again() {
    let made = put(None, &["hooks", "E"], Put::Items(&[json!(1)])).unwrap();
    assert_eq!(made, "{\n  \"hooks\": {\n    \"E\": [\n      1\n    ]\n  }\n}\n");
    assert_eq!(remove(&made, &["hooks", "E", "0"]).unwrap(), None);
}

#[test]
fn new_lines_look_like_the_old_ones() {
    let added = put(Some("{\r\n\t\"a\": 1 // one\r\n}"), &["b", "c"], Put::Value(&json!(2))).unwrap();
    assert_eq!(added, "{\r\n\t\"a\": 1, // one\r\n\t\"b\": {\r\n\t\t\"c\": 2\r\n\t}\r\n}");
}

#[test]
fn ambiguous_places_are_refused() {
    let refusal = |text| put(Some(text), &["hooks", "E"], Put::Items(&[json!(1)])).unwrap_err().to_string();
    assert_eq!(refusal(r#"{"hooks": {}, "hooks": {}}"#), "`hooks` is given twice");
    assert_eq!(refusal(r#"{"hooks": []}"#), "`hooks` must be an object");
    assert_eq!(refusal(r#"{"hooks": {"E": {}}}"#), "`hooks.E` must be a list");
}

const TOML_SHAPES: &[&str] = &[
    "~",
    "~a = 'é'$~[b]$c = \"\"\"\n[[hooks]]\n\"\"\"$~",
    "~hooks = []$~[b]$~",
    "~hooks = [$~]$~",
    "~hooks = [{x = 1}]$z = 1979-05-27$~",
    "hooks = [$~  {x = 1},$~  {x = 2},$~]$",
    "~[[hooks]]$~x = 1$~",
    "~  [[ hooks ]]$  x.y = 1$~[hooks.env]$~[b]$c = 1$~[[hooks]]$~",
];

const YAML_SHAPES: &[&str] = &[
    "~",
    "---$~",
    "~{}$~",
    "~a: é$~b:$  - 1$~",
    "%YAML 1.1\n---\n~a: &x {b: 1}$~c: *x$~...\n",
    "~  a: |\n    hooks:\n\n    text\n  b: 1$~",
    "~hooks:$~z: 1$~",
    "a: 1$~hooks:$~",
    "~hooks: {}$~z: 1$",
    "~'hooks' : null$~",
    "~hooks:$~  {}$~",
    "~hooks:$~    E:$~    D: []$~z: 1$",
    "~hooks:$~  E: []$~",
    "~hooks:$~  D:$~  - x: 1$~z: 1$",
    "~hooks:$~  E:$~  - x: 1$~    y: >-\n      one\n      two\n~z: 1$",
    "~hooks: &all$~    E:$~        - &x$          x: 1$~        - *x$~",
    "~hooks:$  E:$    -$      x: 1$      y:$~  D:$~",
    "~hooks: {E: [{x: 1}], D: []}$~",
    "~hooks: { E: [] }$~",
    "{$~ \"hooks\": {$~  \"E\": [$~   {\"x\": 1}$~  ]$ }$}$",
    "hooks:$  E: [$~    {x: 1},$~  ]$~",
];

/// A file in many layouts: each `$` ends a line, and each `~` becomes blank lines, comments or nothing.
fn layouts(shapes: &'static [&'static str]) -> impl Strategy<Value = String> {
    let line_ends = prop::sample::select(&["\n", "\n", "\r\n", " \n", " # c, ]\n"][..]);
    let gaps = prop::sample::select(&["", "", "\n", "\n\n", "# d: 1\n", "\n  # - e\n"][..]);
    let fillings = prop::collection::vec((line_ends, gaps), 32);
    (prop::sample::select(shapes), fillings, any::<[bool; 2]>()).prop_map(|(shape, fillings, [is_crlf, is_cut])| {
        let mut fillings = fillings.into_iter();
        let fill = |character| match character {
            '$' => fillings.next().unwrap().0.into(),
            '~' => fillings.next().unwrap().1.into(),
            other => String::from(other),
        };
        let mut text: String = shape.chars().map(fill).collect();
        if is_crlf {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        if is_cut { text.trim_end().into() } else { text }
    })
}

/// Adds an item at each place, removes them again, and returns the text with and without them.
fn add_and_remove(syntax: Syntax, text: &str, mut places: [&[&str]; 2], is_in_order: bool) -> [String; 2] {
    let item = json!({"command": "a 'b' \"c\" \\ #d: {é}", "timeout": 5});
    let list = |text: &str, place: &[&str]| {
        let value = syntax.value(text).unwrap();
        place.iter().fold(&value, |value, key| &value[key]).as_array().unwrap().clone()
    };
    let mut text = text.to_owned();
    for place in places {
        text = syntax.extend(Some(&text), place, std::slice::from_ref(&item)).unwrap().unwrap();
        assert_eq!(list(&text, place).last(), Some(&item));
    }
    let filled = text.clone();
    if !is_in_order {
        places.reverse();
    }
    for place in places {
        text = syntax.remove_items(&text, place, &[list(&text, place).len() - 1]).unwrap().unwrap();
    }
    [filled, text]
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 600, ..Config::default() })]

    #[test]
    fn removing_undoes_adding_in_toml(text in layouts(TOML_SHAPES)) {
        let [filled, restored] = add_and_remove(Syntax::Toml, &text, [&["hooks"], &["hooks"]], true);
        prop_assert_eq!(restored, text, "by way of {:?}", filled);
    }

    #[test]
    fn removing_undoes_adding_in_yaml(text in layouts(YAML_SHAPES), is_in_order: bool) {
        let [filled, restored] = add_and_remove(Syntax::Yaml, &text, [&["hooks", "E"], &["hooks", "F"]], is_in_order);
        prop_assert_eq!(restored, text, "by way of {:?}", filled);
    }
}
