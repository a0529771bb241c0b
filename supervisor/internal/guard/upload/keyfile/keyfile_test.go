package keyfile

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf16"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(name, content string) string {
	return Check(name, []byte(content), func(text string) (found [][2]int) {
		for _, secret := range []string{"our own secret", "sesame"} {
			if i := strings.Index(text, secret); i >= 0 {
				found = append(found, [2]int{i, i + len(secret)})
			}
		}
		return found
	})
}

func wide(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func zipped(names []string, content string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, name := range names {
		must(must(w.Create(name)).Write([]byte(content)))
	}
	_ = w.Close()
	return b.String()
}

func tarred(name, content string) string {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	_ = w.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))})
	must(w.Write([]byte(content)))
	_ = w.Close()
	return b.String()
}

func gzipped(content string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	must(w.Write([]byte(content)))
	_ = w.Close()
	return b.String()
}

func armoured(kind string, data []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}))
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

const random = "q7Zk2Lm9Xw4Rt8Vb1Nc6Hd3Jf5Gs0Pa7Ue2Y"

func TestFilesOfKeysAndSignInsAreKnown(t *testing.T) {
	for _, name := range []string{
		"id_rsa", "ID_ED25519", "id_rsa.bak", "secrets.json", "Secrets.prod.YAML", "prod.env", "server.pem", "terraform.tfstate",
		"terraform.tfstate.backup", "a.p12", "release.keystore", "kubeconfig", "_netrc", "client_secret_1.apps.json",
	} {
		if check(name, "x") == "" {
			t.Errorf("the name %s passed", name)
		}
	}
	if check("master.key", random+"\n") == "" {
		t.Error("master.key passed")
	}

	pair := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	der := must(x509.MarshalPKCS8PrivateKey(pair))
	key := armoured("PRIVATE KEY", der)
	texts := map[string]string{
		"key":              key,
		"key in prose":     "Here it is:\n\n" + key,
		"key in a string":  fmt.Sprintf("package a\n\nconst key = %q\n", key),
		"key in base64":    encoded(key),
		"key without PEM":  encoded(string(der)),
		"encrypted key":    "Bag\n-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,12\n\n" + random + "\n",
		"service account":  fmt.Sprintf(`{"type": "service_account", "private_key": %q}`, key),
		"gcloud":           `{"type": "authorized_user", "refresh_token": "1//` + random + `"}`,
		"docker":           `{"auths": {"r.test": {"auth": "` + encoded("ada:pw") + `"}}}`,
		"settings":         `{"db": {"Password": "hunter22"}}`,
		"commented JSON":   "{\n// the key\n\"apiKey\": \"" + random + "\",\n}",
		"connection":       `{"Default": "Server=db;User=sa;Password=hunter22;"}`,
		"kubeconfig":       "apiVersion: v1\nkind: Config\nusers:\n- name: a\n  user:\n    token: abc123\n",
		"kubeconfig key":   "users:\n- user:\n    data: " + encoded(key) + "\n",
		"aws":              "[default]\naws_access_key_id = AKIA1\naws_secret_access_key = " + random + "\n",
		"aws table":        "Access key ID,Secret access key\nAKIA1," + random + "\n",
		"npmrc":            "//r.test/:_authToken=abcdef\n",
		"netrc":            "machine a.test\n  login ada\n  password pw\n",
		"pgpass":           "db:5432:shop:ada:pw\n",
		"git":              "https://ada:pw@git.test\n",
		"dotenv":           "# Production\nPORT=80\nexport DB_PASSWORD='postgres'\n",
		"lower-case":       "db_password=hunter22\n",
		"dotenv address":   "DATABASE_URL=postgres://ada:pw@db/shop\n",
		"dotenv key":       "MAPS_KEY=" + random + "\n",
		"maven":            "<settings><server><password>hunter22</password></server></settings>",
		"token in prose":   "Use ghp_" + random + " to push.",
		"lone token":       "eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln\n",
		"state":            `{"cookies": [{"name": "s", "value": "1", "domain": "a.test"}], "origins": []}`,
		"storage":          `{"cookies": [], "origins": [{"origin": "https://a.test", "localStorage": [{"name": "s", "value": "1"}]}]}`,
		"databases":        `{"origins": [{"indexedDB": [{"stores": [{"records": [{"value": {"a": 1}}]}]}]}]}`,
		"checkpoint":       string(must(os.ReadFile("../../../front/agent/testdata/checkpoint-v1.json"))),
		"exported cookies": `[{"domain": "a.test", "httpOnly": true, "name": "s", "value": "1"}]`,
		"cookie jar":       "# Netscape HTTP Cookie File\n#HttpOnly_a.test\tFALSE\t/\tTRUE\t0\ts\t1\n",
		"HAR cookies":      `{"log": {"entries": [{"request": {"cookies": [{"name": "s", "value": "1"}]}}]}}`,
		"HAR header":       `{"log": {"entries": [{"request": {"headers": [{"name": "Authorization", "value": "Bearer abc"}]}}]}}`,
		"terraform":        `{"version": 4, "terraform_version": "1.9.0", "lineage": "a"}`,
		"saved logins":     "name,url,username,password\na,https://a.test,ada,pw\n",
		"address last":     "name,username,password,url\na,ada,pw,https://a.test\n",
		"semicolons":       "url;username;password\nhttps://a.test;ada;pw\n",
		"tabs":             "Title\tURL\tPassword\na\thttps://a.test\tpw\n",
		"aws console":      "User name,Password,Console sign-in URL\nada,pw,https://a.test\n",
		"keepass":          `"Account","Login Name","Password","Web Site"` + "\n" + `"a","ada","pw","https://a.test"`,
		"saved JSON":       `[{"url": "https://a.test", "password": "hunter22"}]`,
		"weak, alone":      "sesame\n",
		"weak, labelled":   "The password is sesame.",
		"configured":       "It is our own secret.",
	}
	files := map[string]string{
		"DER":     string(der),
		"PKCS#12": "\x30\x82\x04\x00\x02\x01\x03\x30\x82\x03\x00\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x01",
		"JKS":     "\xfe\xed\xfe\xed\x00\x00\x00\x02",
		"SQLite":  "SQLite format 3\x00 CREATE TABLE moz_cookies",
		"zip":     zipped([]string{"a.txt", "app/.env"}, "A=b"),
		"tar.gz":  gzipped(tarred("notes", key)),
		"gz":      gzipped(key),
		"endless": zipped(strings.Fields(strings.Repeat("a ", maxMembers+1)), ""),
	}
	for name, text := range texts {
		windows := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
		files[name], files[name+", BOM and CRLF"] = text, windows
		files[name+", UTF-16"], files[name+", UTF-16BE without BOM"] = wide(windows, binary.LittleEndian), wide(text, binary.BigEndian)
	}
	for name, content := range files {
		if why := check("notes.txt", content); why == "" || strings.Contains(why, random) {
			t.Errorf("%s: %q", name, why)
		}
	}
	if check("env.example", "API_KEY="+random) == "" {
		t.Error("a template with a real key passed")
	}
}

func TestOrdinaryFilesPass(t *testing.T) {
	pair := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	certificate := must(x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, pair.Public(), pair))
	for name, content := range map[string]string{
		"empty":               "",
		"cert.pem":            armoured("CERTIFICATE", certificate),
		"cert.der":            string(certificate),
		"public.key":          armoured("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(pair.Public()))),
		"id_rsa.pub":          "ssh-rsa AAAA" + random + " ada@host\n",
		"talk.key":            zipped([]string{"Index/Document.iwa"}, "slides"),
		"secrets-of-soup.pdf": "%PDF-1.4\n",
		"trade-secrets.txt":   "The secret is butter.\n",
		"env.example":         "DB_PASSWORD=secret\nAPI_KEY=\nDATABASE_URL=postgres://user:pass@localhost/db\n",
		"prod.sample.env":     "DB_PASSWORD=changeme\n",
		"secrets.dist.json":   `{"password": "hunter22"}`,
		"setup.txt":           "API_KEY=your-key\nDB_PASSWORD=${PW}\nTOKEN=<token>\nPWD=/home/ada\nMAX_TOKEN=400\nSORT_KEY=name\n",
		"keys.md":             "A key starts with `-----BEGIN PRIVATE KEY-----` and a token with ghp_" + strings.Repeat("x", 36) + ".\n",
		"how.md":              "Paste it:\n\n-----BEGIN RSA PRIVATE KEY-----\n...\n-----END RSA PRIVATE KEY-----\nPassword: required\n",
		"pem.go":              "package a\n\nconst header = \"-----BEGIN PRIVATE KEY-----\"\n\nfunc is(s string) bool { return s == header }\n",
		"login.py":            "password = request.form[\"password\"]\nAPI_KEY=os.environ.get(\"KEY\")\ntoken = self.token2\n",
		"de.json":             `{"password": "Passwort", "confirmPassword": "Passwortbestaetigung", "apiKey": "API-Key", "secret": "Geheim!"}`,
		"de.yml":              "de:\n  password: Passwort\n  new_password: Mindestens 8 Zeichen\n",
		"api.json":            `{"nextPageToken": "` + random + `", "key": "` + random + `", "token": "covid19", "password": {}}`,
		"bakery.json":         `{"cookies": [{"name": "Oat", "value": "3"}], "records": [{"name": "A", "domain": "a.test", "value": "1"}]}`,
		"users.json":          "[\n{\n\"email\": \"a@a.test\",\n\"password\": \"Welcome1\"\n}\n]",
		"menu.csv":            "bun,sesame\n",
		"users.csv":           "email,password\na@a.test,Welcome1\n",
		"members.csv":         "email;password;website;avatar_url\na@a.test;Welcome1;https://a.test;https://a.test/a.png\n",
		"pages.csv":           "Title,URL,Needs password\nHome,https://a.test,no\n",
		"clean.har":           `{"log": {"entries": [{"request": {"cookies": [], "headers": [{"name": "Accept", "value": "*/*"}]}}]}}`,
		"page.html":           `<html><input name="password" value="hunter22">`,
		"site.tar.gz":         gzipped(tarred("index.html", "<p>Hello")),
	} {
		if why := check(name, content); why != "" {
			t.Errorf("%s %s", name, why)
		}
	}
}
