use super::*;
use hookbox_sdk::Verdict;
use hookbox_sdk::testing::{self, FakeHost};

fn host_that_reports(report: Report) -> FakeHost {
    let mut host = FakeHost::default();
    host.undo.otherwise = Some(report);
    host
}

#[test]
fn a_write_is_kept_in_silence() {
    let host = host_that_reports(Report::new(Stake::Kept, &["notes.txt"]));
    assert_eq!(host.judge(&Undo, &testing::write("notes.txt", "")).unwrap(), Outcome::pass());
    assert_eq!(*host.undo.losses.borrow(), [Loss::Overwrite(format!("{}/notes.txt", testing::PROJECT))]);
    assert!(host.undo.noted_folders.borrow().is_empty());
}

#[test]
fn a_write_outside_the_project_notes_its_folder() {
    let host = FakeHost::default();
    assert_eq!(host.judge(&Undo, &testing::write("/srv/run1/a.txt", "")).unwrap(), Outcome::pass());
    assert_eq!(*host.undo.noted_folders.borrow(), ["/srv/run1"]);
}

#[test]
fn what_is_not_kept_is_put_to_the_user() {
    let report = Report { reason: Some("the disk is full".into()), count: 3, ..Report::new(Stake::Failed, &["a"]) };
    let outcome = host_that_reports(report).judge(&Undo, &testing::write("a", "")).unwrap();
    assert_eq!(outcome.verdict, Verdict::Ask);
    let reason = outcome.reason.unwrap();
    assert!(reason.contains("`a` and 2 more") && reason.contains("the disk is full"), "{reason}");
}
