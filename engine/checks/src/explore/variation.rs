//! A change to a request, as a request, as flags and as a scenario.

use kjinja_run::Request;

use crate::report::Variation;

impl Variation {
    /// A request with these changes.
    pub fn applied_to(&self, request: &Request) -> Request {
        let mut request = request.clone();
        request.extra_vars.extend(self.extra_vars());
        request.systems.extend_from_slice(&self.os);
        request.faults.extend_from_slice(&self.faults);
        request.groups.extend_from_slice(&self.groups);
        request.limit = self.limit.clone().or(request.limit);
        request.check |= self.check;
        request
    }

    /// As flags of `kjinja test`, quoted for a shell.
    pub fn to_flags(&self) -> String {
        let (vars, limit) = (Vec::from_iter(self.extra_vars()), Vec::from_iter(self.limit.clone()));
        let lists = [
            ("-e", &vars),
            ("--os", &self.os),
            ("--fault", &self.faults),
            ("--group", &self.groups),
            ("--limit", &limit),
        ];
        let flags = lists
            .into_iter()
            .flat_map(|(flag, values)| values.iter().map(move |it| format!("{flag} {}", shell_word(it))));
        flags.chain(self.check.then(|| "--check".to_owned())).collect::<Vec<_>>().join(" ")
    }

    /// As the settings of a scenario in `kjinja.yml`, on one line.
    pub fn to_scenario(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    fn extra_vars(&self) -> Option<String> {
        (!self.vars.is_empty()).then(|| serde_json::Value::from(self.vars.clone()).to_string())
    }
}

/// Text as one word of a shell's command. Single quotes keep JSON readable.
pub fn shell_word(text: &str) -> String {
    let is_plain = !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric() || "_-./:,@=+".contains(it));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
