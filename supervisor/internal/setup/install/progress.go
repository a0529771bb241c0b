package install

import (
	"fmt"
	"io"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/tabrein/tabrein/internal/terminal"
)

// progressStep is how many bytes pass between two lines of progress in a log.
const progressStep = 20 << 20

// copyWithProgress shows a bar if out is a terminal, and plain lines elsewhere. size may be -1.
func copyWithProgress(to io.Writer, from io.Reader, size int64, out io.Writer) error {
	if terminal.Is(out) {
		return copyWithBar(to, from, size, out)
	}
	for total := int64(0); ; {
		n, err := io.Copy(to, io.LimitReader(from, progressStep))
		if err != nil || n == 0 {
			return err
		}
		if total += n; size > 0 {
			fmt.Fprintf(out, "  %d%% of %d MiB\n", total*100/size, size>>20)
		} else {
			fmt.Fprintf(out, "  %d MiB\n", total>>20)
		}
	}
}

func copyWithBar(to io.Writer, from io.Reader, size int64, out io.Writer) error {
	display := mpb.New(mpb.WithOutput(out), mpb.WithWidth(40))
	defer display.Wait()
	bar := display.AddBar(size, mpb.AppendDecorators(decor.CountersKibiByte("% .1f / % .1f")))
	// Wait returns only once the bar has completed or been aborted.
	defer bar.Abort(false)
	_, err := io.Copy(to, &watchedReader{from, func(n int) error {
		bar.IncrBy(n)
		return nil
	}})
	return err
}
