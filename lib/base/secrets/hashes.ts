const FORMS = [
  // crypt(3), with bcrypt, Argon2 and Django's
  /\$(?:[a-z-]{0,12}\d[\w-]{0,12}|g?y|scrypt)\$(?:[\w=,./+-]{1,90}\$){1,4}[\w./+]{22,200}/,
  // phpass
  /\$[PH]\$[A-Za-z\d./]{31}/,
  // LDAP
  /\{(?:SSHA\d{0,3}|SMD5|PBKDF2[\w-]{0,12})\}[\w$./+=]{22,500}/,
  // PostgreSQL and MySQL
  /SCRAM-SHA-\d{1,3}\$\d{1,9}:[\w$:/+=]{22,200}|\bmd5[\da-f]{32}\b|\*[\dA-F]{40}\b/,
  // Jupyter and Werkzeug
  /\b(?:md5|sha\d{1,3}):\w{1,64}[:$](?:\w{1,64}\$)?[\da-f]{32,128}/,
];

/** A password's hash, in a form that says so. */
export const PASSWORD_HASH = new RegExp(FORMS.map(({ source }) => source).join('|'));
