//! Which elements of two lists belong together.

/// Beyond this many pairs, what lies between the equal ends is paired in order.
const MOST_PAIRS: usize = 1 << 22;

/// For each element of `old`, its partner in `new`, such that the fewest are changed, added or removed.
pub fn partners<T: PartialEq>(old: &[T], new: &[T]) -> Vec<Option<usize>> {
    let head = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let ends = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = ends.take_while(|(old, new)| old == new).count();
    let (left, right) = (&old[head..old.len() - tail], &new[head..new.len() - tail]);
    let middle = match left.len().saturating_mul(right.len()) {
        0..=MOST_PAIRS => by_edit_distance(left, right),
        _ => (0..left.len()).map(|index| (index < right.len()).then_some(index)).collect(),
    };
    let middle = middle.into_iter().map(|partner| Some(head + partner?));
    (0..head).map(Some).chain(middle).chain((new.len() - tail..new.len()).map(Some)).collect()
}

fn by_edit_distance<T: PartialEq>(old: &[T], new: &[T]) -> Vec<Option<usize>> {
    // The distance between what is left of the lists from each pair of positions on.
    let at = |left: usize, right: usize| left * (new.len() + 1) + right;
    let mut costs = vec![0_u32; at(old.len(), new.len()) + 1];
    let paired =
        |costs: &[u32], left, right| costs[at(left + 1, right + 1)] + u32::from(old[left] != new[right]);
    for left in (0..=old.len()).rev() {
        for right in (0..=new.len()).rev() {
            costs[at(left, right)] = match (old.len() - left, new.len() - right) {
                (0, rest) | (rest, 0) => rest as u32,
                _ => paired(&costs, left, right)
                    .min(1 + costs[at(left + 1, right)].min(costs[at(left, right + 1)])),
            };
        }
    }
    let (mut partners, mut left, mut right) = (vec![None; old.len()], 0, 0);
    while left < old.len() && right < new.len() {
        if costs[at(left, right)] == paired(&costs, left, right) {
            partners[left] = Some(right);
            (left, right) = (left + 1, right + 1);
        } else if costs[at(left, right)] == 1 + costs[at(left + 1, right)] {
            left += 1;
        } else {
            right += 1;
        }
    }
    partners
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(old: &str, new: &str) -> String {
        let found = partners(old.as_bytes(), new.as_bytes());
        found.iter().map(|partner| partner.map_or('-', |index| new.as_bytes()[index].into())).collect()
    }

    #[test]
    fn insertions_removals_and_changes_disturb_nothing_else() {
        assert_eq!(shown("abcde", "aXbcYde"), "abcde");
        assert_eq!(shown("abcdef", "bcXe"), "-bcXe-");
        assert_eq!(shown("abc", "XYZW"), "XYZ");
        assert_eq!(shown("aaa", ""), "---");
    }
}
