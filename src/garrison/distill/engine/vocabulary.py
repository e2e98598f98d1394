"""The words in which programs report trouble. A language that is missing here is still served by rarity."""

# ruff: noqa: RUF001
import re


def _words(listed: str) -> str:
    return "|".join(word.replace("_", " ") for word in listed.split())


def whole(words: str) -> str:
    """A pattern for words that stand alone: not inside a name, a path or a flag."""
    return rf"(?<![\w/.$-])(?:{words})(?![\w/-]|\.\w)"


# Levels, as logs and compilers label a line.
ERROR_LEVELS = _words("""
    error err fatal critical crit severe panic emerg fehler erreur errore erro fout fel fejl feil virhe błąd blad
    chyba hiba eroare hata lỗi ошибка помилка грешка σφάλμα خطأ خطا שגיאה
""")
WARNING_LEVELS = _words("""
    warning warn deprecated deprecation warnung avertissement attention aviso advertencia avviso attenzione
    waarschuwing varning advarsel varoitus ostrzeżenie varování uyarı предупреждение попередження
""")
QUIET_LEVELS = _words("info debug trace notice note verbose silly hint help style anmerkung nota remarque замечание")

# Scripts that put no spaces around a word.
UNSPACED_ERRORS = _words("错误 錯誤 失败 失敗 异常 異常 エラー 오류 실패 에러 त्रुटि ข้อผิดพลาด")
UNSPACED_WARNINGS = _words("警告 경고")
FAILURE_GLYPHS = "✕✖✗✘×❌⨯💥"
PASS_GLYPHS = "✓✔√✅"

_FAILURES = _words("""
    errors fail(?:ed|s|ing|ures?)? exception traceback panicked abort(?:ed|ing)? crash(?:ed)? segfault killed
    fehlgeschlagen échec échoué fall[oó] fallid[oa] falh(?:a|ou) fallito mislukt misslyckades epäonnistui başarısız
    сбой провал(?:ен)?
""")
_COMPLAINTS = _words("""
    cannot can't couldn't could_not unable not_found no_such undefined undeclared unresolved unknown unexpected
    unhandled uncaught invalid illegal missing denied refused rejected timed_out timeout mismatch conflicts?
    corrupt(?:ed)? overflow leak(?:ed|s)? lost uninitiali[sz]ed deadlock violat(?:es|ion) out_of_memory broken
    expected actual received got want(?:ed)? assertion ungültig nicht_gefunden impossible introuvable invalide
    no_se_p(?:uede|udo) inválid[oa] не_удалось не_найден[ао]? невозможно
""")

FAILURE_WORD = re.compile(
    rf"(?i:{whole(f'{ERROR_LEVELS}|{_FAILURES}')})|{UNSPACED_ERRORS}|[{FAILURE_GLYPHS}]|(?:Error|Exception)\b"
)
COMPLAINT = re.compile(rf"(?i:{whole(_COMPLAINTS)})|无法|找不到|できません|見つかりません")

# What the sieve looks for in bulk, in lower case as far as ASCII goes. Each costs a pass over the data.
STEMS = (b"erro", b"erreur", b"fail", b"fatal", b"panic", b"exception", b"traceback", b"assert", b"not ok", b"fehl")
FOREIGN_STEMS = tuple(stem.encode() for stem in (*FAILURE_GLYPHS, *UNSPACED_ERRORS.split("|"), "шибк", "ШИБК"))
