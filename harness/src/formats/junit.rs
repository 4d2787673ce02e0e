//! JUnit XML: a suite for each scenario, with a case for each finding and one for the run itself.

use kjinja_engine::text::{Colors, printable};
use kjinja_engine::workspace::{Failure, Outcome, Result};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

pub(super) fn render(outcomes: &[Outcome]) -> Result<String> {
    let mut report = Report::new("kjinja");
    report.add_test_suites(outcomes.iter().map(suite));
    let xml = report.to_string().map_err(|error| Failure::new(format!("cannot write JUnit XML: {error}")))?;
    // Jenkins' schema allows `skipped` on a suite, but not on the root, which comes first.
    Ok(xml.replacen(" skipped=\"0\"", "", 1))
}

fn suite(outcome: &Outcome) -> TestSuite {
    let name = &*printable(outcome.job.scenario.as_deref().unwrap_or("kjinja"));
    let mut cases = Vec::new();
    for finding in outcome.report.shown_findings() {
        let place = &finding.place;
        let title = printable(&format!("{} at {}:{}:{}", finding.rule, place.file, place.line, place.column));
        let mut case = TestCase::new(title, TestCaseStatus::success());
        if outcome.is_failure(finding) {
            let kind = if outcome.is_refused { NonSuccessKind::Error } else { NonSuccessKind::Failure };
            case.status = TestCaseStatus::non_success(kind);
            case.status.set_type(finding.rule.as_str()).set_message(printable(&finding.message));
            case.status.set_description(finding.to_text(Colors::Plain));
        } else {
            case.set_system_out(finding.to_text(Colors::Plain));
        }
        cases.push(case);
    }
    if !outcome.is_refused {
        let mut case = TestCase::new("run", TestCaseStatus::success());
        case.set_system_out(outcome.report.summary_text(Colors::Plain));
        cases.push(case);
    }
    let mut suite = TestSuite::new(name);
    for mut case in cases {
        case.set_classname(name);
        suite.add_test_case(case);
    }
    suite
}
