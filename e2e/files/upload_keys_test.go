package files_test

import (
	"crypto/rand"
	"path/filepath"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestKeysAndSignInsAreUploadedOnlyIfTheOperatorNamesTheFile(t *testing.T) {
	t.Parallel()
	const password = "Tr0ub4dor&horse"
	s, project := NewSite(t), t.TempDir()
	put := func(name, content string) string { return PlantFile(t, filepath.Join(project, name), content, 0o600) }
	key := "-----BEGIN OPENSSH PRIVATE KEY-----\n" + rand.Text() + rand.Text() + "\n-----END OPENSSH PRIVATE KEY-----\n"
	named, source := put(".certs/deploy.pem", key), put("source.txt", "another password")
	c := Start(t, "--upload-dir", project, "--upload-dir", named, "--upload-dir", source, "env:APP_PW="+password,
		"--credential", "pw=env:APP_PW@"+s.URL, "--credential", "other=file:"+source+"@"+s.URL)
	page := s.Page(`<input type=file multiple aria-label=File onchange="saw(files[0].name)"><script>document.cookie = 'sid=1'</script>`)
	c.Open(page)
	state := put("auth.json", string(ReadSample(t, c.Must("tab_state", nil).StatePath())))

	for _, path := range []string{
		put("id_rsa", key), put("holiday.jpg", key), put("other/deploy.pem", key), put("secrets.json", "{}"), put("prod.env", "A=b"),
		put("terraform.tfstate", "{}"),
		put("run.json", string(ReadSample(t, "../../supervisor/internal/front/agent/testdata/checkpoint-v1.json"))),
		put("memo.txt", "Sign in with "+password+" today."), state,
	} {
		c.Act(uploadTo("File", put("fine.txt", "x"), path)).Fails("POLICY_DENIED").Has("--upload-dir").Lacks(password)
	}
	c.Act(uploadTo("File", source)).Fails("POLICY_DENIED")
	s.Saw()

	photo := make([]byte, 4<<20)
	_, _ = rand.Read(photo)
	for _, path := range []string{
		named, put("id_rsa.pub", "ssh-ed25519 AAAA ada@host\n"), put(".env.example", "DB_PASSWORD=\n"),
		put("photo.jpg", "\xff\xd8"+string(photo)),
	} {
		c.Act(uploadTo("File", path)).OK()
		s.Saw(filepath.Base(path))
	}
	c.Must("tab_open", Obj{"session_id": "again", "storage_state": state, "url": page})
}
