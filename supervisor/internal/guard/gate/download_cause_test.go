package gate

import (
	"strings"
	"testing"
)

func TestADownloadThatDoesNotFitBlamesTheDisk(t *testing.T) {
	const moreThanAnyDisk = 1 << 60
	all := downloads{incoming: t.TempDir(), limit: moreThanAnyDisk}
	for want, d := range map[string]download{
		"no room on the disk":             {peak: moreThanAnyDisk, sized: true},
		"most likely no room on the disk": {peak: 1},
		causeBroken:                       {peak: 1, sized: true},
	} {
		if got := all.whyGivenUp(&d); !strings.HasPrefix(got, want) {
			t.Errorf("%+v: %s", d, got)
		}
	}
}
