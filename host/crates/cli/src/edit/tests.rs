use super::json::{Put, put, remove, remove_items, value};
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
fn doubtful_places_are_refused() {
    let refusal = |text| put(Some(text), &["hooks", "E"], Put::Items(&[json!(1)])).unwrap_err().to_string();
    assert_eq!(refusal(r#"{"hooks": {}, "hooks": {}}"#), "`hooks` is given twice");
    assert_eq!(refusal(r#"{"hooks": []}"#), "`hooks` must be an object");
    assert_eq!(refusal(r#"{"hooks": {"E": {}}}"#), "`hooks.E` must be a list");
}
