#![no_main]

kjinja_fuzz::target!();
