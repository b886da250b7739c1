//! The example commands of the manual and of `--help`.

use crate::sandbox::{Sandbox, in_repository};

/// Splits as a shell would, up to the first pipe, redirection or comment.
fn words(line: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    for letter in line.chars().chain([' ']) {
        match (letter, quote) {
            ('\'' | '"', None) => quote = Some(letter),
            _ if quote == Some(letter) => quote = None,
            ('|' | '>' | '#', None) if word.is_empty() => break,
            (' ', None) => words.extend((!word.is_empty()).then(|| std::mem::take(&mut word))),
            _ => word.push(letter),
        }
    }
    words
}

/// Runs, in order and in one folder, the commands that use the demo and do not open the window.
fn run_examples<'a>(sandbox: &Sandbox, source: &str, lines: impl Iterator<Item = &'a str>) -> usize {
    let commands = lines.filter_map(|line| line.trim().trim_start_matches("$ ").strip_prefix("assetscope "));
    let commands = commands.filter(|line| line.contains("demo:")).map(words);
    let mut count = 0;
    for words in commands.filter(|words| !words[0].starts_with("demo:")) {
        let outcome = sandbox.run(&words.iter().map(String::as_str).collect::<Vec<_>>());
        let is_scene = words[0] == "render" && outcome.status != 0 && !words[1].contains("kohan");
        if cfg!(feature = "window") || !is_scene {
            assert_eq!(outcome.status, 0, "{source}: {words:?}\n{}", outcome.stderr);
            count += 1;
        }
    }
    count
}

/// A page's commands may name the layouts that it shows.
fn save_under_its_id(sandbox: &Sandbox, layout: &str) {
    if let Some(id) = layout.lines().find_map(|line| line.strip_prefix("  id: ")) {
        std::fs::write(sandbox.path(&format!("{id}.ksy")), layout).unwrap();
    }
}

#[test]
fn the_manuals_examples_run() {
    let pages = std::fs::read_dir(in_repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages =
        pages.chain([in_repository("README.md")]).filter(|it| it.extension().is_some_and(|it| it == "md"));
    let counts = pages.map(|page| {
        let text = std::fs::read_to_string(&page).unwrap().replace("\\\n", " ");
        let (blocks, sandbox) = (text.split("```").skip(1).step_by(2), Sandbox::with(&[]));
        for layout in blocks.clone().filter_map(|block| block.strip_prefix("yaml")) {
            save_under_its_id(&sandbox, layout);
        }
        run_examples(&sandbox, &page.display().to_string(), blocks.flat_map(str::lines))
    });
    assert!(counts.sum::<usize>() >= 10);
}

#[test]
fn the_examples_of_every_commands_help_run() {
    let sandbox = Sandbox::with(&[]);
    let help = sandbox.expect(0, "--help").text();
    assert!(run_examples(&Sandbox::with(&[]), "--help", help.lines()) > 0);
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    for command in commands.filter(|name| !name.is_empty() && *name != "help") {
        let help = sandbox.expect(0, &format!("{command} --help")).text();
        assert!(help.contains("Examples:\n  assetscope "), "{command} has no examples");
        run_examples(&Sandbox::with(&[]), command, help.lines());
    }
}
