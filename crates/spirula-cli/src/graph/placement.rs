//! Orders each row so that few arrows cross, and moves each slot toward those that it is linked to.

use super::layout::Layout;

/// How often each step goes down the rows, or up.
const ORDERING_SWEEPS: usize = 5;
const MOVING_SWEEPS: usize = 12;
/// How much harder a link pulls between two waypoints, which keeps long arrows straight.
const STRAIGHTNESS: f64 = 8.0;

/// The middle of each slot. `widths` include the space around them, and the slots from `nodes` on are waypoints.
pub(super) fn place(layout: &mut Layout, widths: &[f64], nodes: usize) -> Vec<f64> {
    let (mut above, mut below) = (vec![Vec::new(); widths.len()], vec![Vec::new(); widths.len()]);
    for link in &layout.links {
        above[link.lower].push(link.upper);
        below[link.upper].push(link.lower);
    }
    let (mut middles, count) = (vec![0.0; widths.len()], layout.rows.len());
    let sweep = |round: usize| (0..count).map(move |row| if round.is_multiple_of(2) { row } else { count - 1 - row });
    for round in 0..ORDERING_SWEEPS {
        let neighbours = [&above, &below][round % 2];
        for row in sweep(round) {
            order(&mut layout.rows[row], neighbours, &mut middles);
        }
    }
    for round in 0..MOVING_SWEEPS {
        let sides: &[_] = if round == 0 { &[&above] } else { &[&above, &below] };
        for row in sweep(round).map(|row| &layout.rows[row]) {
            let pull = |&slot: &usize| {
                let weight = |other: usize| if slot.min(other) >= nodes { STRAIGHTNESS } else { 1.0 };
                let others = sides.iter().flat_map(|side| &side[slot]);
                // A slight pull to where it is gives a slot with no links a goal too.
                let start = Pull { sum: 1e-3 * middles[slot], weight: 1e-3 };
                others.fold(start, |all, &it| all.and(Pull { sum: weight(it) * middles[it], weight: weight(it) }))
            };
            let pulls: Vec<_> = row.iter().map(pull).collect();
            settle(row, &pulls, widths, &mut middles);
        }
    }
    let left = middles.iter().zip(widths).map(|(middle, width)| middle - width / 2.0).fold(f64::INFINITY, f64::min);
    middles.iter().map(|middle| middle - left).collect()
}

/// Sorts a row by the mean place of each slot's neighbours. Places run from 0 to 1 in every row.
fn order(row: &mut [usize], neighbours: &[Vec<usize>], places: &mut [f64]) {
    let length = row.len() as f64;
    for (index, &slot) in row.iter().enumerate() {
        places[slot] = match &neighbours[slot][..] {
            [] => (index as f64 + 0.5) / length,
            others => others.iter().map(|&other| places[other]).sum::<f64>() / others.len() as f64,
        };
    }
    row.sort_by(|&first, &second| places[first].total_cmp(&places[second]));
    row.iter().enumerate().for_each(|(index, &slot)| places[slot] = (index as f64 + 0.5) / length);
}

/// A weighted sum of the places that something is pulled to.
#[derive(Clone, Copy)]
struct Pull {
    sum: f64,
    weight: f64,
}

impl Pull {
    fn and(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, weight: self.weight + other.weight }
    }

    fn goal(self) -> f64 {
        self.sum / self.weight
    }
}

/// Puts each slot as near its goal as the others allow: slots that would overlap join, and then move as one.
fn settle(row: &[usize], pulls: &[Pull], widths: &[f64], middles: &mut [f64]) {
    // Each run has its first index, and is pulled to a shift from where it would be in a tightly packed row.
    let (mut runs, mut packed) = (Vec::<(usize, Pull)>::new(), 0.0);
    for (index, (&slot, pull)) in row.iter().zip(pulls).enumerate() {
        middles[slot] = packed + widths[slot] / 2.0;
        packed += widths[slot];
        let mut run = (index, Pull { sum: pull.sum - pull.weight * middles[slot], ..*pull });
        while let Some(before) = runs.pop_if(|before| before.1.goal() > run.1.goal()) {
            run = (before.0, before.1.and(run.1));
        }
        runs.push(run);
    }
    let mut rest = row;
    for (start, pull) in runs.into_iter().rev() {
        rest[start..].iter().for_each(|&slot| middles[slot] += pull.goal());
        rest = &rest[..start];
    }
}
