//! What a column's heading says that it holds.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::table::Row;

/// A longer cell is taken for a sentence, and is not compared with the known headings.
const MAX_HEADING_BYTES: usize = 200;
/// Only this many cells of a row are searched, since exports put names and ids before the grades.
const MAX_HEADINGS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Field {
    Login,
    /// This is a login in some files, and a full name or a database key in others.
    User,
    Email,
    FullName,
    /// This is the full name, unless a column of first or last names makes it the other half.
    Name,
    FirstName,
    LastName,
    StudentId,
    /// This is the student id, unless there is a `StudentId` column or the file is from Canvas.
    Id,
    Section,
    Group,
}

impl Field {
    fn holds_logins(self) -> bool {
        matches!(self, Self::Login | Self::User | Self::Email)
    }

    /// Whether a heading known as a whole to be `self` rules out one that only contains a word for
    /// `other`.
    fn makes_needless(self, other: Self) -> bool {
        match (self, other) {
            // "GitHub username" must not take over from "Email".
            (Self::Email | Self::User, Self::Login)
            | (Self::User, Self::Email)
            | (Self::Id, Self::StudentId) => true,
            (Self::Name | Self::FullName, Self::FirstName | Self::LastName) => true,
            (Self::Name | Self::FirstName | Self::LastName, Self::FullName) => true,
            _ => self == other,
        }
    }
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
    (
        Field::User,
        "user, user id, uid, account, handle, Benutzer, utilisateur, usuario, utente, gebruiker",
    ),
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
        "group, partner group, lab group, group name, group number, group id, group code, group no, \
         project group, team, team name, team number, team id, team no, project team, lab team, group/team, \
         team/group, pair, pair number, pair id, pair no, lab pair, \
         Gruppe, Gruppen, groupe, binôme, équipe, grupo, equipo, gruppo, groep, grupp, grupa, группа, 小组",
    ),
];
/// These words may come before a known heading, as in "Student email". Others may not, since a
/// parent's email is no login.
const QUALIFIERS: &str = "students student user school university campus primary your";
/// A heading with one of these words is about somebody or something other than the student.
const OTHERS: &str = "parent guardian mother father emergency contact advisor adviser instructor teacher tutor ta \
                      supervisor mentor leader grader staff partner teammate member former previous old maiden \
                      date time status type sent verified count total score grade points quiz exam \
                      github gitlab discord slack";
/// These words count only as a whole heading, since "Last access" and "First attempt" are not
/// names.
const ONLY_ALONE: &str = "first last class period sec sid mail login logon";
/// The longest known heading has this many words: "dirección de correo electrónico".
const MAX_SPELLING_WORDS: usize = 4;
/// A heading with more words is not searched. A question in a form has far fewer.
const MAX_WORDS: usize = 16;
/// Moodle puts one of these after the name of a graded item, as in "Team (Real)".
const GRADE_REMARKS: &str =
    "real percentage letter feedback punkte prozent brut pourcentage lettre porcentaje letra";

static FIELDS: LazyLock<HashMap<String, Field>> = LazyLock::new(|| {
    let words = SPELLINGS
        .iter()
        .flat_map(|&(field, words)| words.split(',').map(move |word| (word, field)));
    words.map(|(word, field)| (key(word), field)).collect()
});

/// Whether `word` is in a list of words that are separated by spaces.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Normalises a heading, so that case, accents, spacing and punctuation do not matter.
pub fn key(heading: &str) -> String {
    if heading.len() > MAX_HEADING_BYTES {
        return String::new();
    }
    let kept = heading
        .nfkd()
        .filter(|&c| (c.is_alphanumeric() || c == '#') && !is_combining_mark(c));
    kept.flat_map(char::to_lowercase)
        .skip_while(|&c| c == '#')
        .collect()
}

pub fn field(heading: &str) -> Option<Field> {
    let key = key(without_remark(heading)?);
    let unqualified = QUALIFIERS.split(' ').filter_map(|q| key.strip_prefix(q));
    let singular = |key: &str| FIELDS.get(key.strip_suffix('s')?);
    let mut keys = [key.as_str()].into_iter().chain(unqualified);
    keys.find_map(|key| FIELDS.get(key).or(singular(key)))
        .copied()
}

/// Drops the remark from a heading such as "Email (required)". Returns `None` for a graded item,
/// such as "Team (77)", and for an address.
fn without_remark(heading: &str) -> Option<&str> {
    let mut parts = heading.split(['(', '[']);
    let own = parts.next()?;
    let is_other = parts.any(|remark| is_among(&key(remark), GRADE_REMARKS))
        || heading.len() > MAX_HEADING_BYTES
        || heading.contains(|c: char| c.is_ascii_digit() || c == '@');
    (!is_other).then_some(own)
}

/// Finds a known heading among other words, as in "Preferred/First Name". Groups are never found
/// this way, since a wrong column of groups would share out grades.
fn field_among_words(heading: &str) -> Option<Field> {
    let words = without_remark(heading)?
        .split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c) && c != '#');
    let words: Vec<String> = words.map(key).filter(|word| !word.is_empty()).collect();
    let is_other = |word: &str| is_among(word, OTHERS);
    let names_other =
        |word: &String| is_other(word) || word.strip_suffix('s').is_some_and(is_other);
    if words.len() > MAX_WORDS || words.iter().any(names_other) {
        return None;
    }
    let found: BTreeSet<Field> = (1..=MAX_SPELLING_WORDS)
        .flat_map(|len| words.windows(len))
        .map(<[String]>::concat)
        .filter(|run| !is_among(run, ONLY_ALONE))
        .filter_map(|run| FIELDS.get(&run).copied())
        .filter(|field| !matches!(field, Field::User | Field::Name | Field::Id | Field::Group))
        .collect();
    match Vec::from_iter(found)[..] {
        [only] => Some(only),
        [Field::FullName, ..] | [Field::FirstName, Field::LastName] => Some(Field::FullName),
        _ => None,
    }
}

/// The cells of a row that are searched for headings, with their columns.
fn cells<'a>(row: Row<'a>) -> impl Iterator<Item = (usize, &'a str)> {
    row.cells().take(MAX_HEADINGS)
}

/// The known headings, with their columns, of a row that may or may not be a header.
pub fn fields(row: Row) -> Vec<(usize, Field)> {
    // Titles and students' rows contain known words too, so headings are looked for among other
    // words only in a row that names the logins.
    let mut fields = header_fields(row);
    let names_logins = fields.iter().any(|(_, field)| field.holds_logins());
    if !names_logins || row.filled() == 1 || cells(row).any(|(_, text)| text.contains('@')) {
        fields.retain(|&(column, _)| field(row.get(column)).is_some());
    }
    fields
}

/// Lists the headings that are known as a whole, and then any that contain a known heading for a
/// field that is still missing.
pub fn header_fields(header: Row) -> Vec<(usize, Field)> {
    let (mut whole, mut partial) = (Vec::new(), Vec::new());
    for (column, text) in cells(header) {
        match field(text) {
            Some(field) => whole.push((column, field)),
            None => partial.extend(field_among_words(text).map(|field| (column, field))),
        }
    }
    partial.retain(|&(_, field)| !whole.iter().any(|(_, known)| known.makes_needless(field)));
    [whole, partial].concat()
}

/// The columns that hold `wanted`, in the order of `fields`.
pub fn columns_of(fields: &[(usize, Field)], wanted: Field) -> impl Iterator<Item = usize> {
    let found = fields.iter().filter(move |&&(_, field)| field == wanted);
    found.map(|&(column, _)| column)
}

/// The columns of the searched cells whose text passes `test`.
pub fn columns_where(row: Row, test: impl Fn(&str) -> bool) -> Vec<usize> {
    let found = cells(row).filter(|(_, text)| test(text));
    found.map(|(column, _)| column).collect()
}

pub fn columns_named(row: Row, name: &str) -> Vec<usize> {
    let wanted = key(name);
    let matches = |text: &str| text == name || (!wanted.is_empty() && key(text) == wanted);
    columns_where(row, matches)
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
        for other in [
            "Parent email",
            "Team (77)",
            "user1",
            "e@mail",
            "Last Access",
            "",
        ] {
            assert_eq!(field(other), None, "{other}");
        }
    }
}
