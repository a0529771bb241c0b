package userfile

import "testing"

func TestTextFollowsAByteOrderMarkAndChangesNothingElse(t *testing.T) {
	for data, want := range map[string]string{
		"": "", "a": "a", "\ufeffpé": "pé", "\xff\xfep\x00\xe9\x00": "pé", "\xfe\xff\x00p\x00\xe9": "pé",
		"p\xe9": "p\xe9", "\ufeffp\xe9": "p\xe9", "\xff\xfe\x00\xd8": "\ufffd",
	} {
		if got := string(Text([]byte(data))); got != want {
			t.Errorf("%q gave %q, want %q", data, got, want)
		}
	}
}
