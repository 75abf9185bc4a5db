from email.message import EmailMessage

from fsr_local.library.readers import read_bytes
from fsr_local.text.blocks import blocks


def message(subject, body):
    mail = EmailMessage()
    mail["Subject"], mail["From"], mail["Date"] = subject, "Zoë Volta <z@a.example>", "1 Mar 2024 10:00 +0000"
    mail.set_content(body)
    return mail


def places(text):
    return {text[block.start : block.end]: block.headings for block in blocks(text) if block.kind != "row"}


def test_attachments_are_read_or_named():
    mail = message("Ёмкость", "See the HTML.")
    mail.add_alternative("<p>It <b>fell</b>.</p>", subtype="html")
    mail.add_attachment("# Results\n\nBy 12%.", filename="résumé.md")
    mail.add_attachment(b"%PDF-1.4", "application", "pdf", filename="half.pdf")
    mail.add_attachment(message("Earlier", "It rose."))
    document = read_bytes(mail.as_bytes(), "a.eml")
    assert (document.title, document.author, document.date) == ("Ёмкость", "Zoë Volta", "2024-03-01")
    assert places(document.text) == {
        "It fell.": ("Ёмкость",),
        "By 12%.": ("Ёмкость", "Attachment résumé.md", "Results"),
        "It rose.": ("Ёмкость", "Attachment unnamed.eml", "Earlier"),
    }
    assert document.gaps == ("attachment half.pdf: a damaged or truncated PDF; get a new copy",)


def test_each_message_of_a_mailbox_stands_under_its_subject():
    mails = [message("One", "From here on it fell."), message("Two", "> Did it?\n\nYes.")]
    data = b"\n".join(b"From z@a.example Fri Mar  1 10:00:00 2024\n" + mail.as_bytes() for mail in mails)
    assert places(read_bytes(data.replace(b"\n", b"\r\n"), "Inbox").text) == {
        "From here on it fell.": ("One",),
        "Did it?": ("Two",),
        "Yes.": ("Two",),
    }


def test_forwarding_is_followed_only_so_deep():
    mail = message("Deepest", "Lost.")
    for _ in range(9):
        mail, inner = message("Fwd", "See below."), mail
        mail.add_attachment(inner)
    assert "more than 8 messages deep" in read_bytes(mail.as_bytes(), "a.eml").gaps[0]
