//! The arena's tests play whole fights, and judge them by the game's own record.

mod command_line;
mod every_setup;
mod files;
mod mechanics;
mod teamwork;

use rayon::ThreadPoolBuilder;

use crate::args::{self, Command};
use crate::fight::Fight;
use crate::record::Record;

const SEEDS: [u64; 3] = [1, 2, 3];

/// Plays the fight that `command` describes, and calls `watch` after each frame.
fn play_on(threads: usize, command: &str, mut watch: impl FnMut(&mut Fight) + Send) -> Fight {
    let Ok(Command::Fight(options)) = args::parse(command.split(' ')) else { panic!("{command} is not a fight") };
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
        let mut fight = Fight::new(&options).unwrap();
        while !fight.is_over() {
            fight.step().unwrap();
            watch(&mut fight);
        }
        fight
    })
}

fn first_room(mut fight: Fight) -> Record {
    fight.rooms.swap_remove(0).record
}

/// The first room's record for each seed.
fn records(command: &str) -> [Record; SEEDS.len()] {
    SEEDS.map(|seed| first_room(play_on(1, &format!("{command} --seed {seed}"), |_| {})))
}
