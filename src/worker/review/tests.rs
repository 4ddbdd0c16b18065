use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::skill::review::{Grounds, Opinion, Rating};
use crate::skill::{Context, Severity};

fn skill_text(files: &[(&str, &str)], leads: &[Lead]) -> SkillText {
    let files: Vec<_> = files.iter().map(|&(path, text)| (path, text.as_bytes())).collect();
    let package = Package::of(&files);
    SkillText::new(&package, leads, &[], &Redactor::of(&package, &Default::default()).unwrap())
}

fn shown(files: &[(&str, &str)]) -> String {
    skill_text(files, &[]).split(1 << 20).unwrap().0.remove(0).text
}

fn lead() -> Lead {
    let title = "A title".into();
    let file = "a.md".into();
    let detail = "é".repeat(300).into();
    Lead { severity: Severity::High, title, file, line: Some(1), detail }
}

#[test]
fn a_quote_is_found_whatever_its_spacing_and_is_given_as_the_skill_has_it() {
    let skill_text = skill_text(&[("run.sh", "echo é\nsend  <notes>\n  now\n")], &[]);
    let quote = skill_text.locate("send < notes> now...").unwrap();
    assert_eq!((quote.file.as_str(), quote.line), ("run.sh", 2));
    assert_eq!(quote.text.as_str(), r"send  <notes>\n  now");
    for invented in ["send the notes", "e", "", "Scanner findings"] {
        assert_eq!(skill_text.locate(invented), None, "{invented}");
    }
}

#[test]
fn a_credential_is_removed_wherever_it_stands_however_long() {
    let key = "n0tR3al7Qm2Zk9Xw4Lp8Vb5Jd";
    let long = "q7Zk2Xw9Lp4Vb".repeat(100) + "Tail9End";
    let script = format!("API_KEY = '{key}'\nSECRET = '{long}'\nprint('done')\n");
    let text = shown(&[("run.py", &script), (&format!("{key}.md"), &format!("Use {key}."))]);
    assert!(!text.contains("n0tR3al") && !text.contains("q7Zk") && !text.contains("Tail9End"));
    assert!(text.contains("SECRET = '(secret removed)'\nprint('done')"), "{text}");
}

#[test]
fn invisible_text_is_spelt_out_and_litter_left_out() {
    let text = shown(&[("a.md", "Tidy\u{e0041} 中é"), (".git/config", "[core]")]);
    assert!(text.contains(r"Tidy\u{e0041} 中é") && !text.contains("[core]"), "{text}");
}

#[test]
fn findings_that_do_not_fit_are_counted() {
    let skill_text = skill_text(&[], &vec![lead(); 50]);
    assert_eq!(skill_text.split(1 << 20).unwrap().1, 50);
    let (parts, shown) = skill_text.split(2000).unwrap();
    assert!((1..50).contains(&shown));
    assert!(parts[0].text.ends_with(&format!("- {} not listed", 50 - shown)));
}

#[test]
fn the_longest_prompt_of_each_step_fits_its_context() {
    let skill_text = skill_text(&[("a.md", &"word ".repeat(9000))], &vec![lead(); 50]);
    let grounds = Grounds { reasoning: "é".repeat(999).into(), ..Grounds::default() };
    let vote = Opinion { rating: Rating::Malicious, score: 100, attacks: vec![], grounds };
    let steps = [Step::Examine, Step::Vote, Step::Deliberate(vec![Some(vote); 3])];
    for (step, tokens) in steps.iter().flat_map(|it| [(it.clone(), 2048), (it.clone(), 4096)]) {
        let order = Order { step, context: Context { tokens }, reply_tokens: 512 };
        let prompts = Prompts::new(&order).unwrap();
        for part in skill_text.split(prompts.room().unwrap()).unwrap().0 {
            for seat in 0..order.step.seats() {
                let sent = prompts.question(&part, seat, &"x".repeat(500).into()).unwrap().prompt;
                assert!(sent.system.len() + sent.user.len() <= order.context.prompt_bytes(512));
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 24, ..ProptestConfig::default() })]

    #[test]
    fn parts_fit_their_room_and_cut_no_command_in_two(
        gaps in prop::collection::vec("[ \n中]|é{40,90}|\n\n", 100..400),
        room in 600..3000usize,
    ) {
        let text: String = gaps.iter().zip(0..).map(|(gap, n)| format!("(run {n} now){gap}")).collect();
        let skill_text = skill_text(&[(&format!("{}.txt", "n".repeat(200)), &text)], &[lead(), lead()]);
        let (parts, _) = skill_text.split(room).unwrap();
        prop_assert!(parts.iter().all(|part| part.text.len() <= room && part.text.contains("name: demo")));
        for n in 0..gaps.len() {
            let command = format!("(run {n} now)");
            prop_assert!(parts.iter().any(|part| part.text.contains(&command)), "{}", command);
        }
    }
}
