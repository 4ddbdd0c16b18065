#![no_main]

vault_skills_fuzz::target!(INSPECT);
