"""Case files as pytest items: one for each case, which holds its checks on every route and model."""

from collections import defaultdict
from collections.abc import Generator, Iterator
from pathlib import Path

import pytest
from _pytest.mark.expression import Expression

from ..runs.check import Suite
from ..spec.cases import Case
from ..spec.plan import Check


class CaseItem(pytest.Item):
    case: Case
    checks: list[Check]

    def runtest(self) -> None:
        """The suite runs all cases together; see Output."""

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, int(self.case.source.rpartition(":")[2]) - 1, self.case.id

    def matches(self, check: Check, expression: Expression) -> bool:
        """As -k would on an item for this one check, so that it can also pick a route or a model."""
        words = "\n".join((self.path.name, check.id, self.case.rule, *self.case.tags)).lower()
        return expression.evaluate(lambda word, /, **_: word.lower() in words)


class CaseFile(pytest.File):
    checks: dict[str, list[Check]]

    def collect(self) -> Iterator[CaseItem]:
        for case_id, checks in self.checks.items():
            name = case_id.partition("/")[2]
            # Given as text, the id is parsed as --lf parses the ids that it has stored.
            item = CaseItem.from_parent(self, name=name, nodeid=f"{self.nodeid}::{name}")
            item.case, item.checks = checks[0].case, checks
            for marker in item.case.tags:
                item.add_marker(marker)
            yield item


class Collection:
    def __init__(self, suite: Suite) -> None:
        self._selected_rules = suite.plan.selected
        self._by_file: dict[Path, dict[str, list[Check]]] = defaultdict(lambda: defaultdict(list))
        for check in suite.plan.checks:
            self._by_file[check.case.path][check.case.id].append(check)
        self._folders = {folder for path in self._by_file for folder in path.parents}

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        path = collection_path.resolve()
        return None if path in self._by_file or path in self._folders else True

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> CaseFile | None:
        if file_path.resolve() not in self._by_file:
            return None
        file = CaseFile.from_parent(parent, path=file_path)
        file.checks = self._by_file[file_path.resolve()]
        return file

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> Generator[None]:
        keyword, config.option.keyword = config.option.keyword, ""
        try:
            expression = Expression.compile(keyword) if keyword.strip() else None
        except SyntaxError as error:
            raise pytest.UsageError(f"Wrong expression passed to '-k': {keyword}: {error.msg}") from None
        kept, deselected = [], []
        for item in items:
            if not isinstance(item, CaseItem):
                raise pytest.UsageError(f"{item.path} is no case file; run other tests apart from the suite")
            if expression:
                item.checks = [check for check in item.checks if item.matches(check, expression)]
            if item.checks and item.case.rule in self._selected_rules:
                kept.append(item)
            else:
                deselected.append(item)
        config.hook.pytest_deselected(items=deselected)
        items[:] = kept
        return (yield)
