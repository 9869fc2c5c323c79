//! Policies drawn as arrows.

use super::drawing::{Drawing, filled_lines};
use super::world::World;
use crate::input::Fault;
use crate::mdp::{ActionSet, Policy};

impl World {
    /// Reads a policy drawn like the map, with `^ v < >` or arrows. Cells with no choice may hold anything.
    pub fn read_policy(&self, text: &str) -> Result<Policy, Fault> {
        let arrows: Vec<char> = self.actions().iter().filter_map(|action| action.arrow()).collect();
        let drawing = Drawing::parse(text, |symbol| {
            let typed = ["^", "v", "<", ">"].iter().position(|&typed| typed == symbol);
            let drawn = || arrows.iter().position(|&arrow| symbol.starts_with(arrow));
            Ok(typed.or_else(drawn).map_or(0, |action| ActionSet::only(action).0))
        })?;
        if drawing.shape != self.grid.shape {
            return Err(Fault::new(format!(
                "expected \"uniform\", or {} rows of {} cells like the map; found {} of {}",
                self.rows(),
                self.columns(),
                drawing.shape.rows,
                drawing.shape.columns
            )));
        }
        let choice = |(state, &drawn): (usize, &u16)| match (self.tile(state).moves_from_here(), drawn) {
            (true, 0) => {
                let (row, column) = self.coordinates(state);
                let arrows: String = arrows.iter().flat_map(|&arrow| [' ', arrow]).collect();
                Err(Fault::new(format!("[{row}, {column}] needs one of ^ v < >{arrows}"))
                    .on_line(filled_lines(text).nth(row).map_or(0, |(number, _)| number)))
            }
            (true, _) => Ok(ActionSet(drawn)),
            (false, _) => Ok(ActionSet::all(usize::from(self.is_active(state)))),
        };
        drawing.cells.iter().enumerate().map(choice).collect()
    }
}
