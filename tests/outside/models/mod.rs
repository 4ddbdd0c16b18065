//! Real Ollama and real llama-server. `make test-models` starts both and runs these tests.

mod review;
mod rewording;
