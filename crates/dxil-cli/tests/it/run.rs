//! `dxil run` and `dxil optimize`.

use fixtures::read_text;

use crate::{fail, run, succeed, testdata};

const JOB: &str = "run/squares.yaml";
const SHADER: &str = "run/squares.ll";

/// The job with one piece of its text changed.
fn job_with(old: &str, new: &str) -> Vec<u8> {
    assert!(read_text(JOB).contains(old));
    read_text(JOB).replacen(old, new, 1).into_bytes()
}

#[test]
fn buffers_are_printed_as_offloader_prints_them() {
    let long = "Hex16, ArraySize: 2, FillSize: 24, FillValue: 0xabcd }\n  - { Name: Squares, Format: Float32, Data";
    let job = job_with("Squares, Format: Float32, Data", &format!("\"a\\e: b\", Format: {long}"));
    let printed = String::from_utf8(succeed(&["run", "-", &testdata(SHADER)], &job)).unwrap();
    let out = "
  - Name:            Out
    Format:          Float32
    Data:            [ 1, 4, 0.25, 1e+20 ]
    OutputProps:
      Height:          0
      Width:           0
      Depth:           0
  - Name:            \"a\\u001b: b\"
    Format:          Hex16
    ArraySize:       2
    Data:
      - [ 0xABCD, 0xABCD, 0xABCD, 0xABCD, 0xABCD, 0xABCD, 0xABCD, 0xABCD, \n          0xABCD, 0xABCD, 0xABCD, 0xABCD ]
";
    assert!(printed.starts_with("---\nBuffers:\n") && printed.contains(out), "{printed}");
}

#[test]
fn each_rule_has_its_tolerance() {
    let ulp = "Rule: BufferFloatULP, ULPT: 1";
    for (rule, expected, passes) in [
        (ulp, "0x1.000002p-2", true),
        (ulp, "0x1.000004p-2", false),
        ("Rule: BufferExact", "0x1.000002p-2", false),
        ("Rule: BufferFloatEpsilon, Epsilon: 0.01", "0.255", true),
        ("Rule: BufferFloatEpsilon, Epsilon: 0.01", "0.27", false),
        ("Rule: BufferFloatULP, ULPT: 1, ZeroTolerance: 0.3", "0", true),
        (ulp, "nan", false),
    ] {
        let job = read_text(JOB).replace(ulp, rule).replace("0.25", expected);
        let output = run(&["run", "-", &testdata(SHADER), "--quiet"], job.as_bytes());
        let report = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some((!passes).into()), "{rule} {expected}: {report}");
        assert_eq!(
            report.contains("Test failed: Test") && report.contains("at element 2"),
            !passes
        );
        assert!(output.stdout.is_empty());
    }
}

#[test]
fn undefined_behaviour_fails_the_run_unless_it_is_allowed() {
    let job = job_with("Register: 0", "Register: 7");
    let message = fail(&["run", "-", &testdata(SHADER)], &job);
    assert!(message.contains("[unbound]: nothing is bound to t0, space0"), "{message}");
    let message = fail(&["run", "-", &testdata(SHADER), "--allow", "unbound"], &job);
    assert!(message.contains("expected 1 (0x3f800000), got 0 (0x0)"), "{message}");
}

#[test]
fn a_malformed_job_is_shown_at_its_line() {
    for (old, new, line, words) in [
        ("Stage: Compute", "Stage: Mesh", 2, "the stage Mesh is not run"),
        ("-2,", "two,", 4, "`two` is not a valid Float32"),
        ("1e10 ]", "1e10", 4, "error: "),
        ("FillSize: 16", "FillSize: 16, Strde: 4", 5, "the key `Strde` is not one of"),
        ("FillSize: 16", "FillSize: 0xffffffff", 5, "take more than"),
        ("FillSize: 16", "FillSize: 16, Data: []", 5, "`Data` or `FillSize`"),
        ("DescriptorSets:", "---\nDescriptorSets:", 10, "this is a second"),
        ("Actual: Out", "Actual: Gone", 8, "there is no buffer `Gone`"),
        (", ULPT: 1", "", 8, "the key `ULPT` is missing"),
        ("RWByteAddressBuffer", "ByteAddressBuffer", 12, "t0, space0 is bound twice"),
    ] {
        let message = fail(&["run", "-", &testdata(SHADER)], &job_with(old, new));
        assert!(message.contains(words) && message.contains(&format!(":{line}:")), "{message}");
    }
}

#[test]
fn a_job_may_be_saved_as_windows_saves_it() {
    let text = format!("\u{feff}{}", read_text(JOB).replace('\n', " \r\n"));
    let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let clean = succeed(&["run", &testdata(JOB), &testdata(SHADER)], b"");
    assert_eq!(succeed(&["run", "-", &testdata(SHADER)], &utf16), clean);
}

#[test]
fn an_optimized_shader_is_valid_and_gives_the_same_results() {
    fail(&["validate", &testdata(SHADER)], b"");
    let output = run(&["optimize", &testdata(SHADER), "--print-after", "inline", "-o", "-"], b"");
    let step = String::from_utf8(output.stderr).unwrap();
    assert!(step.starts_with("; After inline\n") && step.contains("fmul <2 x float>"), "{step}");
    assert!(!step.contains("@square"), "{step}");
    succeed(&["validate", "--deny-warnings", "-"], &output.stdout);
    succeed(&["run", &testdata(JOB), "-"], &output.stdout);
}
