import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garrison.guard.distilling.catalogue import telltales
from garrison.guard.distilling.recogniser import is_noisy

NOISY = """\
pytest
pytest -xq tests/test_a.py -k "a or b" 2>&1
pytest -k 'a | b > c' </dev/null  # it's quick
.venv/bin/python3.12 -W error -m pytest
python -m unittest discover
python manage.py test
cd web && CI=1 npm test -- --watchAll=false
(cd build && make -j$(nproc))
source .venv/bin/activate; export A="b c"; pytest; echo "exit $?"
env -u X A=1 timeout -k 5 60s nice -n 3 uv run --with rich pytest
uv pip install -e .
uv sync
poetry run mypy src && ruff check . || true
npx -y tsc --noEmit
pnpm --filter web run test:unit
pnpm vitest run
yarn
npm run build
npm ci
cargo +nightly test --workspace
go test ./...
make
make -C lib -j 8 CC=clang clean all
make run-tests
./gradlew integrationTest
mvn -pl core verify
cmake --build build
node --test
sudo apt-get install -y jq
bundle exec rspec
git -C lib status
git status -uall
git add -A && git status
""".splitlines()

UNTOUCHED = """\
cat test.log
grep -rn pytest .
git diff
git log --grep status
git status --porcelain
git status -bs
git status -vv
ruff check --output-format=json
eslint -f json .
pylint --list-msgs
rustc --print cfg
make -qp
rake -T
tox -l
nox -s serve
sbt '~test'
mocha --watch-files lib
git status && git diff
pytest && cat report.txt
pytest; echo $PATH
pytest; env
pytest; set
pytest | tail
pytest |& tee log
pytest > log
pytest 2> log
pytest &> log
pytest < input
pytest <<END
pytest <(ls)
pytest &
pytest `ls`
pytest $(ls $(pwd))
pytest $'a'
pytest 'unclosed
pytest "unclosed
pytest --help
pytest --collect-only
pytest --pdb
make() (true)
for n in 1 2; do pytest; done
if pytest; then ls; fi
{ pytest; }
bash -c pytest
$RUNNER pytest
echo pytest
cd tests
python app.py
python -c 'import pytest'
node server.js
tsc -w
jest --watch
npm test -- --watch
npm run test:watch
npm run dev
npm start
npm run
npm ls
vite
vitest watch
cargo run
cargo watch -x test
go run .
make serve
make build run
make -n
just
./gradlew bootRun
docker run image test
pip list
garrison exec -- pytest
uv run garrison exec -- pytest

""".splitlines()


@pytest.mark.parametrize("command", [*NOISY, "cd app\nmake \\\n  test\n"])
def test_noisy_commands_are_recognised_and_hold_a_word_for_the_shims(command):
    assert is_noisy(command)
    assert set(re.split(r"[\s\"';&|()/,\[\]=]", command)) & set(telltales())


@pytest.mark.parametrize("command", [*UNTOUCHED, "pytest\ncat log", "pytest " + "x" * 5000])
def test_all_else_is_left_alone(command):
    assert not is_noisy(command)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd x && A=1 ./scripts/ci --all", True),
        ("/repo/scripts/ci", True),
        ("uv run invoke verify", True),
        ("python tools/audit.py", True),
        ("invoke deploy", False),
        ("my-scripts/ci", False),
        ("scripts/ci --watch", False),
        ("scripts/ci | head", False),
        ("make", True),
        ("make docs-check", False),
        ("timeout 9 uv run pytest -q", False),
        ("make && pytest", False),
    ],
)
def test_the_user_adds_and_excepts_prefixes_and_an_exception_wins(command, expected):
    also = ["./scripts/ci", "invoke verify", "python tools/audit.py", "pytest", "", "'"]
    assert is_noisy(command, also, ["pytest", "make docs-check", " "]) is expected


PIECES = [*"'\"\\$()#;&|<>\n =-", "pytest", "uv run", "timeout", "env", "npm", "-C", "x"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_text_breaks_it_and_none_makes_a_reader_noisy(text):
    assert is_noisy(text, [text]) in (True, False)
    assert not is_noisy(f"cat log\n{text}")
