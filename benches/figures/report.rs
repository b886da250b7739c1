//! The table that is printed.

#[derive(Clone, Copy)]
pub enum Target {
    /// The other measurement is at least so many times ours.
    Faster(f64),
    /// Ours is at most so many times the other.
    Within(f64),
}

pub fn heading() {
    println!("| Work | assetscope | Against | Ratio | Target | Met |\n|---|---|---|---|---|---|");
}

pub fn seconds(work: &str, ours: f64, (peer, theirs): (&str, f64), target: Target) {
    let text = |seconds: f64| match seconds {
        1.0.. => format!("{} s", rounded(seconds)),
        _ => format!("{} ms", rounded(seconds * 1e3)),
    };
    row(work, &text(ours), &format!("{peer}, {}", text(theirs)), ours / theirs, target);
}

pub fn megabytes(work: &str, ours: f64, (other, theirs): (&str, f64), target: Target) {
    row(work, &format!("{ours:.0} MB"), &format!("{other}, {theirs:.0} MB"), ours / theirs, target);
}

/// For work whose peer is not at hand.
pub fn alone(work: &str, ours: f64) {
    println!("| {work} | {} ms | not measured | | | |", rounded(ours * 1e3));
}

fn row(work: &str, ours: &str, theirs: &str, ratio: f64, target: Target) {
    let (ratio, target, is_met) = match target {
        Target::Faster(times) => (
            format!("{}× as fast", rounded(ratio.recip())),
            format!("{times}× or more"),
            ratio.recip() >= times,
        ),
        Target::Within(times) => {
            (format!("{}×", rounded(ratio)), format!("{times}× or less"), ratio <= times)
        }
    };
    println!(
        "| {work} | {ours} | {theirs} | {ratio} | {target} | {} |",
        if is_met { "yes" } else { "**no**" }
    );
}

fn rounded(number: f64) -> String {
    let decimals = match number {
        100.0.. => 0,
        10.0.. => 1,
        _ => 2,
    };
    format!("{number:.decimals$}")
}
