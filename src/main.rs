fn main() -> std::process::ExitCode {
    phiscope::main()
}
