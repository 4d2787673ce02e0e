//! The engine's report as it is. Scenarios are gathered in one object of the same shape.

use kjinja_engine::text::printable;
use kjinja_engine::workspace::{Failure, Outcome, Result, Verdict};
use kjinja_engine::{Coverage, Finding, Summary};
use serde::Serialize;

#[derive(Serialize)]
struct Gathered<'a> {
    version: u32,
    findings: Vec<InScenario<'a>>,
    coverage: Coverage,
    scenarios: Vec<Scenario<'a>>,
}

#[derive(Serialize)]
struct InScenario<'a> {
    scenario: &'a Option<String>,
    #[serde(flatten)]
    finding: &'a Finding,
}

#[derive(Serialize)]
struct Scenario<'a> {
    name: &'a Option<String>,
    passed: bool,
    coverage: &'a Coverage,
    summary: &'a Summary,
}

pub(super) fn render(outcomes: &[Outcome]) -> Result<String> {
    if let [only] = outcomes
        && only.job.scenario.is_none()
    {
        return pretty(&only.report);
    }
    let mut all = Gathered { version: 1, findings: Vec::new(), coverage: Coverage::default(), scenarios: Vec::new() };
    for outcome @ Outcome { job, report, .. } in outcomes {
        let (name, coverage) = (&job.scenario, &report.coverage);
        all.findings.extend(report.findings.iter().map(|finding| InScenario { scenario: name, finding }));
        for (sum, part) in
            [(&mut all.coverage.tasks, &coverage.tasks), (&mut all.coverage.templates, &coverage.templates)]
        {
            sum.total += part.total;
            sum.reached += part.reached;
        }
        all.coverage.unsupported.extend_from_slice(&coverage.unsupported);
        let passed = outcome.verdict() == Verdict::Passed;
        all.scenarios.push(Scenario { name, passed, coverage, summary: &report.summary });
    }
    pretty(&all)
}

/// Indented JSON and a newline.
pub fn pretty(value: &impl Serialize) -> Result<String> {
    let json =
        serde_json::to_string_pretty(value).map_err(|error| Failure::new(format!("cannot write JSON: {error}")))?;
    Ok(escaped(&json) + "\n")
}

/// The same JSON, with an escape for each character that could steer a terminal or a CI runner.
pub fn escaped(json: &str) -> String {
    let mut safe = String::with_capacity(json.len() + 1);
    for (character, shown) in json.chars().zip(printable(json).chars()) {
        if character == shown || character == '\n' {
            safe.push(character);
        } else {
            safe += &format!("\\u{:04x}", u32::from(character));
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_control_character_is_escaped() {
        assert_eq!(super::pretty(&"é\u{1b}\u{9b}\u{202e}\n").unwrap(), "\"é\\u001b\\u009b\\u202e\\n\"\n");
    }
}
