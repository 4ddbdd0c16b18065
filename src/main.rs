fn main() -> std::process::ExitCode {
    vault_skills::main()
}
