package action

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/cdproto/dom"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// chooserWait is how long a button may take to open its file chooser.
const chooserWait = 2 * time.Second

func (s *step) upload(ctx context.Context) error {
	_, err := s.input(ctx, inject.UseUpload, inject.EffectClick, func(ctx context.Context, subject locate.Subject) error {
		doc := subject.Doc
		field, err := page.Call(ctx, doc, inject.FileInput(subject.ID))
		if err == nil && field.ID == "" {
			doc, field, err = s.openChooser(ctx, subject)
		}
		if err != nil {
			return err
		}
		defer doc.Release(field)
		if len(s.Files) == 0 {
			return s.unguarded(func() error { return page.Do(ctx, doc, inject.ClearFiles(field)) })
		}
		return s.setFiles(ctx, doc, field)
	})
	return err
}

// setFiles reads the files back, since the browser agrees to those that it then drops or cannot read.
func (s *step) setFiles(ctx context.Context, doc *page.Document, field inject.Node) error {
	wanted, folders := s.uploads()
	if err := page.Do(ctx, doc, inject.WatchUpload(field, wanted, len(s.Files), folders)); err != nil {
		return err
	}
	doc.ForgetNotice()
	return s.unguarded(func() error {
		_, err := cdp.Call(ctx, doc.Session, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: s.Files, ObjectID: field.ID})
		// An input that did not change fires no event. A folder is always a new one, and the browser lists it later.
		if folders == 0 || err != nil {
			page.Send(doc, inject.ConcludeUpload())
		}
		if err != nil {
			return err
		}
		problem, told := page.PeekNotice[*page.Problem](doc)
		if !told {
			if err := doc.AwaitNotice(ctx); errors.Is(err, page.ErrDocumentGone) {
				return errReplaced()
			} else if err != nil {
				return err
			}
			problem, _ = page.PeekNotice[*page.Problem](doc)
		}
		if problem != nil {
			return &problem.Error
		}
		return nil
	})
}

// uploads returns the step's files as the page is to see them, and how many of its paths are folders.
func (s *step) uploads() (files []inject.Upload, folders int) {
	for _, given := range s.Files {
		if _, isFile := s.fileBytes[given]; !isFile {
			folders++
		}
		for path, size := range s.fileBytes {
			if path == given || strings.HasPrefix(path, given+"/") {
				files = append(files, inject.Upload{Name: strings.TrimPrefix(path, filepath.Dir(given)+"/"), Size: int(size)})
			}
		}
	}
	return files, folders
}

// openChooser clicks the subject, and returns the file input whose chooser that opens.
func (s *step) openChooser(ctx context.Context, subject locate.Subject) (*page.Document, inject.Node, error) {
	chooser, err := s.tab.CatchChooser(ctx, chooserWait, func() error { return s.clickOn(ctx, subject, inject.GestureClick) })
	switch {
	case err != nil:
		return nil, inject.Node{}, err
	case chooser != nil && chooser.Node == 0:
		return nil, inject.Node{}, fault.Errorf(fault.ActionFailed,
			"%s was clicked, but a picker opened by showOpenFilePicker or its like cannot be given a file. It was dismissed.", s.Element).
			WithHint("See whether the page takes files in another way; else a person has to choose this one.")
	case chooser == nil || chooser.Frame == nil:
		return nil, inject.Node{}, fault.Errorf(fault.ActionFailed, "%s was clicked, but opened no file chooser.", s.Element).
			WithHint(`Name the file input itself, as with the selector "input[type=file]".`)
	}
	doc, err := chooser.Frame.Document(ctx)
	if err != nil {
		return nil, inject.Node{}, err
	}
	field, err := doc.Resolve(ctx, chooser.Node)
	return doc, field, err
}
