use crate::Config;
use hookbox_sdk::testing;

#[test]
fn the_description_has_the_config_schema() {
    let schema = schemars::schema_for!(Config).to_value();
    testing::assert_config_schema(env!("CARGO_MANIFEST_DIR"), schema);
}
