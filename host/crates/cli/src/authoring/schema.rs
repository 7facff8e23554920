//! The JSON Schema of a settings file, made from the types that read one.

use anyhow::Result;
use hookbox_agents::{Agent, event_names};
use hookbox_engine::plugin;
use hookbox_engine::settings::module::BUILTINS;
use hookbox_engine::settings::{Exception, GUARDS, Group, Include, Root, Task};
use schemars::SchemaGenerator;
use serde_json::{Map, Value, json};

pub(super) fn generate() -> Result<Value> {
    let mut generator = SchemaGenerator::default();
    let group = generator.subschema_for::<Group>();
    let task = generator.subschema_for::<Task>();
    let include = generator.subschema_for::<Include>();
    let exception = generator.subschema_for::<Exception>();
    let mut schema = generator.into_root_schema_for::<Root>().to_value();
    schema["title"] = "Hookbox settings".into();
    schema["description"] =
        "Keys other than `hooks`, `rules`, `tasks`, `include` and `exceptions` count only in the system and user files.".into();
    // VS Code reads these two.
    (schema["allowComments"], schema["allowTrailingCommas"]) = (true.into(), true.into());
    let events: Map<_, _> = event_names().map(|event| (event.into(), reference("Groups"))).collect();
    schema["properties"]["hooks"] = closed_object("For each event, the hooks that run on it, in order.", events);

    schema["properties"]["rules"] = json!({
        "description": "Rules that judge every tool call. This is short for a `builtin:rules` hook before tools.",
        "$ref": "#/$defs/rules/properties/rules",
    });

    schema["properties"]["tasks"] = json!({
        "description": "Formatters, tests and notifiers, which run confined and with no shell.",
        "type": "array",
        "items": task,
    });

    schema["properties"]["include"] = json!({
        "description": "Packs, whose settings count as if they were written here. `hookbox add` writes these.",
        "type": "array",
        "items": include,
    });

    schema["properties"]["exceptions"] = json!({
        "description": "Calls that pass a built-in guard. `hookbox allow --always` writes these.",
        "type": "array",
        "items": exception,
    });

    let types = &mut schema["$defs"];
    let bare = json!({"type": "string", "description": "A bare hook: shell text that runs under `sh -lc`."});
    types["Groups"] = json!({"type": "array", "items": {"anyOf": [group, bare]}});
    let agents = Agent::ALL.map(|agent| json!(agent.name())).into_iter().chain([Value::Null]);
    types["Group"]["properties"]["agent"]["enum"] = agents.collect();
    types["Entry"]["properties"]["module"]["examples"] = BUILTINS.iter().map(|builtin| module(builtin.name)).collect();

    let mut rules = vec![
        when("type", "command", json!({"required": ["command"]})),
        when("type", "wasm", json!({"required": ["module"]})),
    ];
    let mut guards = Map::new();
    for builtin in BUILTINS {
        let description = plugin::inspect(builtin.bytes)?.description.unwrap_or_default();
        types[builtin.name] = nested(description.config_schema.unwrap_or(json!({})), builtin.name);
        let config = reference(builtin.name);
        rules.push(when("module", &module(builtin.name), json!({"properties": {"config": config}})));
        if GUARDS.iter().any(|(name, ..)| *name == builtin.name) {
            let choices = json!({"description": description.description, "anyOf": [{"type": "boolean"}, config]});
            guards.insert(builtin.name.into(), choices);
        }
    }
    types["Entry"]["allOf"] = rules.into();
    types["Defaults"]["anyOf"][1] = closed_object("For each guard, `false`, `true` or its config.", guards);
    without_null_defaults(&mut schema);
    Ok(schema)
}

/// An editor would fill them in.
fn without_null_defaults(schema: &mut Value) {
    each_object(schema, &|object| object.retain(|key, value| key != "default" || !value.is_null()));
}

fn each_object(value: &mut Value, change: &impl Fn(&mut Map<String, Value>)) {
    match value {
        Value::Object(object) => {
            change(object);
            object.values_mut().for_each(|value| each_object(value, change));
        }
        Value::Array(items) => items.iter_mut().for_each(|value| each_object(value, change)),
        _ => {}
    }
}

fn module(builtin: &str) -> String {
    format!("builtin:{builtin}")
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

fn closed_object(description: &str, properties: Map<String, Value>) -> Value {
    json!({"description": description, "type": "object", "properties": properties, "additionalProperties": false})
}

fn when(key: &str, value: &str, then: Value) -> Value {
    json!({"if": {"properties": {key: {"const": value}}, "required": [key]}, "then": then})
}

/// Makes a whole schema ready to be the definition `name` in another.
fn nested(mut schema: Value, name: &str) -> Value {
    each_object(&mut schema, &|object| {
        object.shift_remove("$schema");
        if let Some(Value::String(target)) = object.get_mut("$ref")
            && target.starts_with('#')
        {
            target.insert_str(1, &format!("/$defs/{name}"));
        }
    });
    schema
}
