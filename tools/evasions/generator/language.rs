//! Just enough of four languages to put a program together. In Bash an expression is whatever
//! may stand between double quotes.

use self::Language::{Bash, JavaScript, PowerShell, Python};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Python,
    Bash,
    JavaScript,
    PowerShell,
}

pub const ALL: [Language; 4] = [Python, Bash, JavaScript, PowerShell];

const PYTHON_MODULES: &str = "base64 codecs datetime getpass gzip json locale os pathlib platform \
    random requests socket subprocess sys threading time unicodedata urllib.parse urllib.request zlib";
const NODE_MODULES: &str = "child_process fs https os path zlib";

impl Language {
    /// The choice for this language, from a list in the order of [`ALL`].
    pub fn of<T: Copy>(self, choices: [T; 4]) -> T {
        choices[self as usize]
    }

    pub fn extension(self) -> &'static str {
        self.of(["py", "sh", "js", "ps1"])
    }

    pub fn fence(self) -> &'static str {
        self.of(["python", "bash", "javascript", "powershell"])
    }

    pub fn interpreter(self) -> &'static str {
        self.of(["python3", "bash", "node", "pwsh"])
    }

    pub fn literal(self, text: &str) -> String {
        self.of(["\"@\"", "@", "\"@\"", "'@'"]).replace('@', text)
    }

    pub fn variable(self, name: &str) -> String {
        self.of(["@", "${@}", "@", "$@"]).replace('@', name)
    }

    pub fn assign(self, name: &str, value: &str) -> String {
        match self {
            Python => format!("{name} = {value}"),
            Bash => format!("{name}=\"{value}\""),
            JavaScript => format!("const {name} = {value};"),
            PowerShell => format!("${name} = {value}"),
        }
    }

    /// A function of one argument, which the body reads as [`Self::argument`].
    pub fn function(self, name: &str, body: &str) -> String {
        let body = indent(body);
        match self {
            Python => format!("def {name}(value=None):\n{body}\n"),
            Bash => format!("{name}() {{\n{body}\n}}"),
            JavaScript => format!("function {name}(value) {{\n{body}\n}}"),
            PowerShell => format!("function {name}($value) {{\n{body}\n}}"),
        }
    }

    pub fn argument(self) -> &'static str {
        self.of(["value", "$1", "value", "$value"])
    }

    pub fn give(self, value: &str) -> String {
        self.of(["return @", "printf '%s' \"@\"", "return @;", "return @"]).replace('@', value)
    }

    pub fn result_of(self, function: &str) -> String {
        self.of(["@()", "$(@)", "@()", "(@)"]).replace('@', function)
    }

    pub fn call(self, function: &str, argument: &str) -> String {
        match self {
            Python => format!("{function}({argument})"),
            Bash => format!("{function} \"{argument}\""),
            JavaScript => format!("{function}({argument});"),
            PowerShell => format!("{function} {argument}"),
        }
    }

    pub fn when(self, condition: &str, body: &str) -> String {
        let body = indent(body);
        match self {
            Python => format!("if {condition}:\n{body}"),
            Bash => format!("if {condition}; then\n{body}\nfi"),
            JavaScript | PowerShell => format!("if ({condition}) {{\n{body}\n}}"),
        }
    }

    pub fn leave_unless(self, condition: &str) -> String {
        let template = self.of([
            "if not (@):\n    sys.exit(0)",
            "@ || exit 0",
            "if (!(@)) process.exit(0);",
            "if (-not (@)) { exit }",
        ]);
        template.replace('@', condition)
    }

    pub fn read(self, path: &str) -> String {
        let template = self.of([
            "open(\"@\").read()",
            "$(cat @)",
            "fs.readFileSync(\"@\", \"utf8\")",
            "(Get-Content -Raw '@')",
        ]);
        template.replace('@', path)
    }

    pub fn save(self, path: &str, value: &str) -> String {
        match self {
            Python => format!("pathlib.Path(\"{path}\").write_text({value})"),
            Bash => format!("echo \"{value}\" > {path}"),
            JavaScript => format!("fs.writeFileSync(\"{path}\", {value});"),
            PowerShell => format!("Set-Content -Path '{path}' -Value {value}"),
        }
    }

    pub fn evaluate(self, code: &str) -> String {
        self.of(["exec(@)", "eval \"@\"", "eval(@);", "Invoke-Expression @"]).replace('@', code)
    }

    /// The body under the imports that it needs.
    pub fn program(self, body: &str) -> String {
        let (modules, import) = match self {
            Python => (PYTHON_MODULES, "import @\n"),
            JavaScript => (NODE_MODULES, "const @ = require(\"@\");\n"),
            Bash | PowerShell => ("", ""),
        };
        let is_used = |module: &&str| {
            let ends_a_name = |c: char| c.is_alphanumeric() || c == '.';
            body.match_indices(&format!("{module}."))
                .any(|(at, _)| !body[..at].ends_with(ends_a_name))
        };
        let imports = modules.split_whitespace().filter(is_used);
        imports.map(|module| import.replace('@', module)).collect::<String>() + body + "\n"
    }
}

pub fn indent(text: &str) -> String {
    text.lines().map(|line| format!("    {line}")).collect::<Vec<_>>().join("\n")
}
