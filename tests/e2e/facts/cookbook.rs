//! Each recipe of settings in the cookbook, against the cases that its section links to.

use super::*;

#[test]
fn every_recipe_is_short_and_passes_its_cases() {
    let page = std::fs::read_to_string(repository("docs/cookbook.md")).unwrap();
    let mut passed = 0;
    for section in page.split("\n## ").skip(1) {
        if section.contains("[Test](../tests/agents/") {
            continue;
        }
        // The kits' suite builds the recipe that is a plugin.
        let Some((_, after)) = section.split_once("[Cases](../").filter(|_| !section.contains("```python")) else {
            assert!(section.starts_with("npm rewritten to pnpm"), "this recipe links to no cases: {section}");
            continue;
        };
        let cases = repository(after.split(')').next().unwrap());
        let settings = section.split("```jsonc\n").nth(1).unwrap().split("```").next().unwrap();
        assert!(settings.lines().count() <= 5, "{settings}");

        let world = World::new();
        let file = world.write("recipe.json", settings);
        let ran = world.hookbox(&["test", "--json", "--config", file.to_str().unwrap(), cases.to_str().unwrap()]);
        passed += ran.succeeds().json()["passed"].as_u64().unwrap();
    }
    assert!(passed >= 200, "{passed}");
}
