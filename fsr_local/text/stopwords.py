"""Words that say nothing of a text's subject. Negations are left off the lists: they change a claim."""

_LISTS = {
    "en": """a an and are as at be been but by can could did do does for from had has have how i if in into
        is it its may might of on or should so such than that the their them then there these they this
        those to was we were what when where which who why will with would you your""",
    "de": """als am an auch auf aus bei das dass dem den der des die ein eine einem einen einer eines er es
        für haben hat hatte im in ist mit nach oder sich sie sind und vom von wann war waren warum was
        welche welchem welchen welcher welches wer werden wie wird wo wurde wurden zu zum zur""",
    "es": """a al como cómo con cuál cuáles cuándo de del dónde el en es esta este fue ha la las lo los o
        para por que qué quién se son su sus un una y""",
    "fr": """à au aux avec c ce ces cette comment d dans de des du elle en est et il l la le les ou où par
        pour pourquoi qu quand que quel quelle quelles quels qui s se sont sur un une""",
    "it": """a al alla che chi come con cosa da dei del dell della delle di dove e è gli i il in l la le lo
        o per perché quale quali quando si sono su un una""",
    "pt": """a ao as com como da das de do dos e é em foi na no o onde os ou para por quais qual quando que
        quem são se um uma""",
    "nl": """aan als bij dat de die dit een en het hoe in is met of om op te van voor waar waarom wanneer
        was wat welke wie wordt zijn""",
    "ru": """а бы был была были было в во где для его её ее же за и из или их к как какая какие каким каких
        каков какова каковы какого какое какой каком какую когда кто ли на о об он она они от по почему при
        с со у чем что это этот""",
    "ar": """أن أو أي أين إلى إن التي الذي الذين ذلك على عن في كان كانت كم كيف لماذا ما ماذا متى مع من هذا
        هذه هل هو هي و""",
}

STOPWORDS = {language: frozenset(words.split()) for language, words in _LISTS.items()}
