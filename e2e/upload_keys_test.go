package e2e

import (
	"crypto/rand"
	"path/filepath"
	"testing"
)

func TestKeysAndSignInsAreUploadedOnlyIfTheOperatorNamesTheFile(t *testing.T) {
	t.Parallel()
	const password = "Tr0ub4dor&horse"
	s, project := newSite(t), t.TempDir()
	put := func(name, content string) string { return plantFile(t, filepath.Join(project, name), content, 0o600) }
	key := "-----BEGIN OPENSSH PRIVATE KEY-----\n" + rand.Text() + rand.Text() + "\n-----END OPENSSH PRIVATE KEY-----\n"
	named, source := put(".certs/deploy.pem", key), put("source.txt", "another password")
	c := start(t, "--upload-dir", project, "--upload-dir", named, "--upload-dir", source, "env:APP_PW="+password,
		"--credential", "pw=env:APP_PW@"+s.URL, "--credential", "other=file:"+source+"@"+s.URL)
	page := s.page(`<input type=file multiple aria-label=File onchange="saw(files[0].name)"><script>document.cookie = 'sid=1'</script>`)
	c.open(page)
	state := put("auth.json", string(readSample(t, c.must("tab_state", nil).statePath())))

	for _, path := range []string{
		put("id_rsa", key), put("holiday.jpg", key), put("other/deploy.pem", key), put("secrets.json", "{}"), put("prod.env", "A=b"),
		put("terraform.tfstate", "{}"), put("run.json", string(readSample(t, "../supervisor/internal/front/agent/testdata/checkpoint-v1.json"))),
		put("memo.txt", "Sign in with "+password+" today."), state,
	} {
		c.act(uploadTo("File", put("fine.txt", "x"), path)).fails("POLICY_DENIED").has("--upload-dir").lacks(password)
	}
	c.act(uploadTo("File", source)).fails("POLICY_DENIED")
	s.saw()

	photo := make([]byte, 4<<20)
	_, _ = rand.Read(photo)
	for _, path := range []string{
		named, put("id_rsa.pub", "ssh-ed25519 AAAA ada@host\n"), put(".env.example", "DB_PASSWORD=\n"),
		put("photo.jpg", "\xff\xd8"+string(photo)),
	} {
		c.act(uploadTo("File", path)).ok()
		s.saw(filepath.Base(path))
	}
	c.must("tab_open", obj{"session_id": "again", "storage_state": state, "url": page})
}
