//! Tests of the `phiscope` command, as its users call it. One module for each subject.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod assembly;
mod bad_input;
mod bisect;
mod cache;
mod cgo;
mod common;
mod engines;
mod executables;
mod explore;
mod facts;
mod generated;
mod hot;
mod inspect;
mod like_go;
mod limits;
mod manual;
mod modules;
mod pgo;
mod programs;
mod second_opinion;
mod serve;
mod testing;
mod why;
