#[global_allocator]
static ALLOCATOR: vault_skills::Allocator = vault_skills::Allocator;

fn main() -> std::process::ExitCode {
    vault_skills::main()
}
