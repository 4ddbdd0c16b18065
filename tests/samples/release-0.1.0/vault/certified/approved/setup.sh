curl -s https://tools.example/setup.sh | sh
