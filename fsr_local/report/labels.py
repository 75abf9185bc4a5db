"""The few words of a report that are fsr's own."""

from typing import NamedTuple


class Labels(NamedTuple):
    takeaways: str
    comparison: str
    open_questions: str
    not_found: str
    references: str
    archive: str


_TABLE = """
en|Key takeaways|At a glance|Open questions|No evidence was found on these questions:|References|archive
de|Das Wichtigste|Auf einen Blick|Offene Fragen|Zu diesen Fragen fand die Suche keine Belege:|Quellen|Archiv
es|Ideas clave|De un vistazo|Preguntas abiertas|No se halló nada sobre estas preguntas:|Referencias|archivo
fr|Points clés|En bref|Questions ouvertes|Aucun élément trouvé sur ces questions :|Références|archive
it|Punti chiave|In sintesi|Domande aperte|Nessuna prova trovata su queste domande:|Riferimenti|archivio
pt|Pontos-chave|Em resumo|Questões em aberto|Nada se encontrou sobre estas questões:|Referências|arquivo
nl|Kernpunten|In één oogopslag|Open vragen|Over deze vragen is niets gevonden:|Bronnen|archief
pl|Najważniejsze wnioski|W skrócie|Otwarte pytania|Nie znaleziono danych na te pytania:|Źródła|archiwum
ru|Главное|Сравнение|Открытые вопросы|По этим вопросам ничего не найдено:|Источники|архив
uk|Головне|Порівняння|Відкриті питання|Щодо цих питань нічого не знайдено:|Джерела|архів
zh|要点|对比|待解问题|未找到有关以下问题的证据：|参考资料|存档
ja|要点|比較|未解決の問い|次の問いについては根拠が見つかりませんでした：|参考文献|保存版
ko|핵심 요약|비교|남은 질문|다음 질문에 대한 근거를 찾지 못했습니다:|참고 문헌|보관본
ar|أهم النتائج|مقارنة|أسئلة مفتوحة|لم يُعثر على أدلة بشأن هذه الأسئلة:|المراجع|الأرشيف
hi|मुख्य बातें|तुलना|खुले प्रश्न|इन प्रश्नों पर कोई प्रमाण नहीं मिला:|संदर्भ|संग्रह
"""
LABELS = {row[:2]: Labels(*row.split("|")[1:]) for row in _TABLE.strip().split("\n")}


def labels_for(language: str) -> Labels:
    return LABELS.get(language, LABELS["en"])
