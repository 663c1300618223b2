//! What a column's heading says that it holds.

use std::collections::HashMap;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::table::Row;

/// Anything longer is a sentence, and not worth comparing.
const MAX_HEADING_BYTES: usize = 200;
/// Exports put who a student is before the grades, so the search can stop here.
const MAX_HEADINGS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Login,
    /// A login in some files, a full name or a database key in others.
    User,
    Email,
    FullName,
    /// The full name, or the other half where a first or last name stands beside it.
    Name,
    FirstName,
    LastName,
    StudentId,
    /// The student id, unless there is a better one or the file is from Canvas.
    Id,
    Section,
    Group,
}

const SPELLINGS: [(Field, &str); 11] = [
    (
        Field::Login,
        "username, login, login id, login name, logon, SIS Login ID, NetID, network id, account name, \
         uniqname, unikey, Benutzername, Benutzerkennung, Nutzername, Anmeldename, Kennung, identifiant, \
         nom d'utilisateur, nombre de usuario, nome de usuário, nome de utilizador, nome utente, \
         gebruikersnaam, användarnamn, brukernavn, brugernavn, käyttäjätunnus, nazwa użytkownika, \
         kullanıcı adı, логин, имя пользователя, 用户名, ユーザー名, ユーザ名, 아이디",
    ),
    (Field::User, "user, user id, uid, account, handle, Benutzer, utilisateur, usuario, utente, gebruiker"),
    (
        Field::Email,
        "email, email address, email id, mail, mail address, E-Mail-Adresse, Mailadresse, courriel, mél, \
         adresse de courriel, adresse courriel, adresse e-mail, adresse mail, correo, correo electrónico, \
         dirección de correo, dirección de correo electrónico, endereço de e-mail, indirizzo email, \
         e-mailadres, adres e-mail, e-post, e-postadress, e-postadresse, sähköposti, e-posta, почта, \
         электронная почта, адрес электронной почты, 邮箱, 电子邮件, メールアドレス, 이메일",
    ),
    (
        Field::FullName,
        "full name, display name, real name, first and last name, vollständiger Name, nom complet, \
         nom et prénom, nom prénom, prénom nom, nombre completo, nombre y apellidos, apellidos y nombre, \
         nome completo, volledige naam, imię i nazwisko, ad soyad, ФИО, 姓名, 氏名, 성명",
    ),
    (
        Field::Name,
        "name, student, learner, participant, pupil, Teilnehmer, Schüler, nom, étudiant, élève, nombre, \
         alumno, estudiante, nome, aluno, studente, naam, namn, navn, nimi, 名前, 이름",
    ),
    (
        Field::FirstName,
        "first name, first, given name, forename, Vorname, prénom, voornaam, förnamn, fornavn, etunimi, \
         imię, имя, 名",
    ),
    (
        Field::LastName,
        "last name, last, surname, family name, Nachname, Familienname, nom de famille, apellido, cognome, \
         sobrenome, apelido, achternaam, efternamn, etternavn, efternavn, sukunimi, nazwisko, фамилия, 姓",
    ),
    (
        Field::StudentId,
        "student id, student number, student no, student nr, student #, SIS User ID, SIS ID, ID number, SID, \
         OrgDefinedId, matriculation number, registration number, roll number, roll no, Matrikelnummer, \
         Matrikelnr, ID-Nummer, numéro étudiant, numéro d'étudiant, n° étudiant, numéro d'identification, \
         matricule, matrícula, número de ID, matricola, studentnummer, nr albumu, 学号, 学籍番号, 학번",
    ),
    (Field::Id, "id"),
    (
        Field::Section,
        "section, sec, lab section, class section, course section, section name, class, period, cohort, \
         Klasse, Kurs, Sektion, Abschnitt, classe, sección, clase, sezione, turma, seção, klas, 班级, クラス",
    ),
    (
        Field::Group,
        "group, partner group, lab group, group name, group number, group id, team, team name, pair, \
         Gruppe, Gruppen, groupe, binôme, équipe, grupo, equipo, gruppo, groep, grupp, grupa, группа, 小组",
    ),
];
/// As in "Student email". A parent's or teacher's email is no login, so not any word will do.
const QUALIFIERS: [&str; 8] =
    ["students", "student", "user", "school", "university", "campus", "primary", "your"];

static FIELDS: LazyLock<HashMap<String, Field>> = LazyLock::new(|| {
    let words = SPELLINGS.iter().flat_map(|&(field, words)| words.split(',').map(move |word| (word, field)));
    words.map(|(word, field)| (key(word), field)).collect()
});

/// The same for every case, accent, spacing and punctuation of a heading.
pub fn key(heading: &str) -> String {
    if heading.len() > MAX_HEADING_BYTES {
        return String::new();
    }
    let kept = heading.nfkd().filter(|&c| (c.is_alphanumeric() || c == '#') && !is_combining_mark(c));
    kept.flat_map(char::to_lowercase).skip_while(|&c| c == '#').collect()
}

pub fn field(heading: &str) -> Option<Field> {
    // "Email (required)" has a remark; "Team (77)" is a graded assignment, and e@mail a student.
    if heading.contains(|c: char| c.is_ascii_digit() || c == '@') {
        return None;
    }
    let key = key(heading.split(['(', '[']).next()?);
    let unqualified = QUALIFIERS.iter().filter_map(|word| key.strip_prefix(word));
    let singular = |key: &str| FIELDS.get(key.strip_suffix('s')?);
    [key.as_str()].into_iter().chain(unqualified).find_map(|key| FIELDS.get(key).or(singular(key))).copied()
}

/// The cells that may be headings of who a student is.
pub fn cells<'a>(row: Row<'a>) -> impl Iterator<Item = (usize, &'a str)> {
    row.cells().take(MAX_HEADINGS)
}

/// The row's known headings with their columns.
pub fn fields(row: Row) -> impl Iterator<Item = (usize, Field)> {
    cells(row).filter_map(|(column, text)| Some((column, field(text)?)))
}

pub fn columns_named(row: Row, name: &str) -> Vec<usize> {
    let wanted = key(name);
    let matches = |text: &str| text == name || (!wanted.is_empty() && key(text) == wanted);
    cells(row).filter(|(_, text)| matches(text)).map(|(column, _)| column).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_means_one_field() {
        for (expected, words) in SPELLINGS {
            for word in words.split(',') {
                assert_eq!(field(word), Some(expected), "{word}");
            }
        }
    }

    #[test]
    fn decoration_is_ignored_but_other_words_are_not() {
        assert_eq!(field("# USER_NAME:"), Some(Field::Login));
        assert_eq!(field("Student's E-mail [Required]"), Some(Field::Email));
        assert_eq!(field("Apellido(s)"), Some(Field::LastName));
        assert_eq!(field("Groups"), Some(Field::Group));
        for other in ["Parent email", "Team (77)", "user1", "e@mail", "Last Access", ""] {
            assert_eq!(field(other), None, "{other}");
        }
    }
}
