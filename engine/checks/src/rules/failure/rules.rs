//! The rule of each kind of failure.

use kjinja_core::source::ErrorKind;

use crate::rules::Rule;

macro_rules! rules {
    ($($kind:ident $name:literal $about:literal;)*) => {
        pub(in crate::rules) static RULES: &[Rule] =
            &[$(Rule { name: $name, about: $about, page: include_str!(concat!("pages/", $name, ".md")) },)*];

        pub(in crate::rules) fn rule_of(kind: ErrorKind) -> &'static Rule {
            enum Index { $($kind,)* }
            &RULES[match kind { $(ErrorKind::$kind => Index::$kind,)* } as usize]
        }
    };
}

rules! {
    UndefinedVariable "undefined-variable" "A variable is read that nothing sets on this host.";
    UndefinedAttribute "undefined-attribute" "A key, attribute or item is read that the value lacks.";
    Type "wrong-type" "An operation is given a value of a type that it cannot take.";
    Value "wrong-value" "An operation is given a value of the right type that it refuses.";
    JinjaSyntax "jinja-syntax" "A template or expression is not valid Jinja.";
    YamlSyntax "yaml-syntax" "A file is not valid YAML, or not UTF-8.";
    UnknownPlugin "unknown-plugin" "A filter, test or lookup is used that nothing could define.";
    Recursion "recursive-variable" "A variable's value needs the variable itself.";
    Conditional "invalid-conditional" "A condition is written in a way that this version of Ansible refuses.";
    MissingFile "missing-file" "A role, template or other file of the project is not found.";
    InvalidPlaybook "invalid-playbook" "A play, role or task is written in a way that Ansible refuses.";
    Argument "module-argument" "A module is given arguments that it refuses.";
    DoubtfulArgument "doubtful-argument" "A module is given arguments that it refuses, unless it is of another release.";
    MissingSource "missing-source" "A file that a module takes from the deploying machine is not found.";
    InvalidInventory "invalid-inventory" "An inventory or host pattern cannot be read.";
    Vault "vault" "A vault is damaged, or no password opens it.";
    Assertion "assertion-failed" "The project's own `assert`, `fail` or argument specification stops the run.";
    TaskFailed "task-failed" "A mocked result, `failed_when` or `until` fails a task.";
    Refused "refused-path" "A file lies outside the folders that kjinja may read.";
    Limit "limit" "The input is past one of kjinja's limits on size or work.";
    Usage "usage" "A flag or setting cannot be used, or there is nothing to check.";
}
