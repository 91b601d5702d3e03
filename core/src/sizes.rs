//! The buffers that a set of tools needs.

use crate::schema::const_for::const_for;
use crate::schema::longest::{escaped, larger};
use crate::{Buffers, Tool};

/// For all of a call but its name and arguments. Recorded hosts take up to 550 bytes.
const ENVELOPE: usize = 640;

impl Buffers<'_> {
    /// The [`frame`](Self::frame) that holds any valid call of `tools`, with 640 bytes for the
    /// envelope. `None` if the type of some argument has no bound, as `&str` has without `length`.
    ///
    /// ```
    /// use picomcp::{Buffers, Tools};
    ///
    /// #[derive(Tools)]
    /// enum Strip {
    ///     Paint { levels: heapless::Vec<u8, 60> },
    /// }
    ///
    /// const FRAME: usize = Buffers::frame_for(Strip::LIST).expect("every argument is bounded");
    /// let buffers = Buffers { frame: &mut [0; FRAME], output: &mut [0; 64], scratch: &mut [] };
    /// ```
    pub const fn frame_for(tools: &[Tool<'_>]) -> Option<usize> {
        let mut longest = 0;
        const_for!(tool in tools => {
            longest = larger(longest, tool.input.longest().saturating_add(escaped(tool.name())));
        });
        longest.checked_add(ENVELOPE)
    }

    /// The [`scratch`](Self::scratch) that holds any structured result of `tools` at once. `None`
    /// if some `output` has no bound.
    pub const fn scratch_for(tools: &[Tool<'_>]) -> Option<usize> {
        let mut longest = 0;
        const_for!(tool in tools => {
            if let Some(output) = tool.output {
                longest = larger(longest, output.longest());
            }
        });
        if longest < usize::MAX {
            Some(longest)
        } else {
            None
        }
    }
}
