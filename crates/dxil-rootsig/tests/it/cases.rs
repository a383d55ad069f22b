//! The vectors of `testdata/rootsig/cases.jsonl`.

use std::collections::BTreeSet;

use dxil_rootsig::{Parsed, RootSignature, Version};
use serde_json::Value;

use crate::{read_text, rules};

pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) version: Version,
    pub(crate) answers: Value,
}

impl Case {
    pub(crate) fn all() -> Vec<Self> {
        let case = |line| {
            let answers: Value = serde_json::from_str(line).unwrap();
            let string = |key: &str| answers[key].as_str().unwrap().to_owned();
            let version = string("version").parse().unwrap();
            Self { name: string("name"), text: string("text"), version, answers }
        };
        let cases: Vec<_> = read_text("rootsig/cases.jsonl").lines().map(case).collect();
        assert_eq!(cases.len(), 250);
        cases
    }

    pub(crate) fn valid() -> impl Iterator<Item = (Self, RootSignature)> {
        Self::all().into_iter().filter(|case| case.answers["ok"] == true).map(|case| {
            let signature = Parsed::from_text(&case.text, case.version).unwrap().into_signature();
            (case, signature)
        })
    }

    pub(crate) fn bytes(&self, key: &str) -> Option<Vec<u8>> {
        let hex = self.answers[key].as_str()?;
        let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
        Some((0..hex.len()).step_by(2).map(byte).collect())
    }
}

#[test]
fn each_case_breaks_its_rules_and_says_where() {
    for case in Case::all() {
        let found = match Parsed::from_text(&case.text, case.version) {
            Ok(parsed) => parsed.validate(),
            Err(error) => error.findings().to_vec(),
        };
        let expected = case.answers["rules"].as_array().into_iter().flatten();
        let expected: BTreeSet<_> = expected.map(|rule| rule.as_str().unwrap()).collect();
        assert_eq!(BTreeSet::from_iter(rules(&found)), expected, "{}", case.name);
        assert_eq!(case.answers["ok"], found.is_empty(), "{}", case.name);
        for finding in found {
            assert!(case.text.get(finding.span().unwrap()).is_some(), "{}", case.name);
        }
    }
}

#[test]
fn each_valid_case_has_its_part() {
    for (case, signature) in Case::valid() {
        let part = case.bytes("rts0").unwrap();
        assert_eq!(signature.to_rts0().unwrap(), part, "{}", case.name);

        let text = RootSignature::from_rts0(&part).unwrap().to_text().unwrap();
        let again = Parsed::from_text(&text, case.version).unwrap();
        assert_eq!(again.signature().to_rts0().unwrap(), part, "{}", case.name);
    }
}
