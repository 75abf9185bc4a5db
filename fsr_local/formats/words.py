"""The words around a report, on its page and in its exports."""

from typing import NamedTuple


class Words(NamedTuple):
    contents: str
    evidence: str
    round: str
    finding: str
    quotation: str
    conclusion: str
    unproven: str
    claims: str
    sources: str
    close: str


_TABLE = {
    "en": "Contents|Evidence by section|Round|Finding|Quotation|Conclusion|"
    "Failed the check|Checked sentences|Sources|Close",
    "ru": "Содержание|Свидетельства по разделам|Раунд|Пересказ|Цитата|Вывод|"
    "Не подтверждено|Проверено фраз|Источники|Закрыть",
    "zh": "目录|各节证据|轮次|转述|引文|结论|未通过核查|已核查语句|来源|关闭",
}


def words_for(language: str) -> Words:
    return Words(*_TABLE.get(language, _TABLE["en"]).split("|"))
