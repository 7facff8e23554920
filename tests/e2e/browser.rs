//! The report's page in Chromium. Start it with `tests/browser/run`.

mod logs;
#[allow(dead_code, unused_imports, reason = "shared with the end-to-end tests")]
mod support;

use serde_json::{Value, json};
use support::{World, assert_has, finish, text};

/// Loads the report in a frame, uses it, and prints what it then shows.
const DRIVER: &str = r##"<iframe src="report.html" width="1200"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document;
  const texts = (selector) => [...page.querySelectorAll(selector)].filter((it) => it.checkVisibility()).map((it) => it.innerText);
  const machines = () => texts("#machines tbody td:first-child");
  const seen = { title: page.title, images: page.images.length, scripts: page.scripts.length, rules: texts("#rules tbody b") };
  seen.attention = ["old-policy", "skipped-hooks", "gone-quiet"].map((id) => texts(`#${id} li b`));
  seen.bars = [...page.querySelectorAll("#stops .bar i")].filter((bar) => bar.offsetHeight > 0).length;
  seen.overflows = page.documentElement.scrollWidth > page.documentElement.clientWidth;
  [...page.querySelectorAll("#machines th")].find((heading) => heading.innerText === "Events").click();
  seen.sorted = machines();
  const search = page.querySelector(".search input");
  search.value = "quiet";
  search.dispatchEvent(new Event("input", { bubbles: true }));
  seen.filtered = machines();
  document.querySelector("pre").textContent = encodeURIComponent(JSON.stringify(seen));
};
</script>"##;

fn drive(world: &World) -> Value {
    let driver = world.write("driver.html", DRIVER);
    let mut chromium = world.program("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--allow-file-access-from-files"]);
    if rustix::process::geteuid().is_root() {
        chromium.arg("--no-sandbox");
    }
    let page = finish(chromium.arg("--dump-dom").arg(driver), b"").succeeds().stdout;
    let (_, rest) = page.split_once("<pre>").unwrap();
    let encoded = rest.split_once("</pre>").unwrap().0;
    serde_json::from_str(&percent_encoding::percent_decode_str(encoded).decode_utf8_lossy()).unwrap()
}

#[test]
fn the_page_shows_the_fleet_sorts_and_filters_and_text_from_a_log_stays_text() {
    let world = World::new();
    logs::write_fleet(&world);
    world.hookbox(&["report", "logs", "--html", "report.html"]).succeeds();
    let seen = drive(&world);
    assert_eq!((text(&seen["title"]), &seen["images"], &seen["scripts"]), ("Hookbox report", &json!(0), &json!(1)));
    assert_eq!(seen["rules"], json!(["noisy", logs::MARKUP]));
    assert_eq!(seen["attention"], json!([["ben@laptop"], ["cy@laptop"], ["di@laptop"]]));
    assert!(seen["bars"].as_u64().unwrap() >= 3 && seen["overflows"] == false, "{seen}");
    assert_has(seen["sorted"].to_string(), &[r#"["ana@laptop","ben@laptop","#]);
    assert_eq!(seen["filtered"], json!(["di@laptop"]));
}
