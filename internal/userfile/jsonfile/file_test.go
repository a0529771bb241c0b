package jsonfile

import (
	"encoding/json"
	"errors"
	"io/fs"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tabrein/tabrein/internal/fault"
)

func parse(t *testing.T, text string) *File {
	t.Helper()
	file, err := Parse("f.json", []byte(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return file
}

func TestFilesAsPeopleSaveThemReadAlike(t *testing.T) {
	const typed = "// café\n{\n\"steps\": [\n1,\n{\"a/b\": \"é//\"},\n],\n} // end"
	wide, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(typed)
	for _, saved := range []string{typed, wide, "\ufeff" + strings.ReplaceAll(typed, "\n", "\r\n"), strings.Replace(typed, "é", "\xe9", 1)} {
		file := parse(t, saved)
		if string(file.JSON) != `{"steps":[1,{"a/b":"é//"}]}` {
			t.Errorf("read %s", file.JSON)
		}
		for pointer, line := range map[string]int{"": 2, "/steps/0": 4, "/steps/1/a~1b": 5, "/steps/1/absent/x": 5, "/steps/9": 3, "absent": 2} {
			if got := file.Line(pointer); got != line {
				t.Errorf("%q is on line %d, not %d", pointer, line, got)
			}
		}
	}
}

func TestRefusalsNameThePlaceAndQuoteNoValue(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\": hunter2}":                 "f.json:2: This is not valid JSON",
		"[{\"a\": 1,\n\"a\": \"hunter2\"}]":  "f.json:2: 0.a: This key is given twice",
		"{\"a\": \"hunter2\xe9\"}":           "f.json:1: a: This is not UTF-8 text",
		"{\x00}\x00":                         "not UTF-8 text",
		"\ufeff\n":                           "it is empty",
		strings.Repeat(`["]",/*]*/`, 1<<10):  "levels deep",
		strings.Repeat(" ", 16<<10) + "true": "larger than 16 KiB",
	} {
		_, err := ReadFrom("f.json", strings.NewReader(text), 16<<10)
		if !fault.HasCode(err, fault.InvalidArgument) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	parse(t, `["\"`+strings.Repeat("[", 2*maxDepth)+"\ufffd\"]")
	if _, err := Read(t.TempDir()+"/absent", 1); !errors.Is(err, fs.ErrNotExist) || !fault.HasCode(err, fault.InvalidArgument) {
		t.Errorf("a missing file: %v", err)
	}
}

func TestEditsKeepTheLayout(t *testing.T) {
	for _, c := range [][4]string{
		{`{"a": 1}`, "b.c", "2", `{"a": 1, "b": {"c": 2}}` + "\n"},
		{"{\r\n\t\"a\": 1, // one\r\n}\r\n", "b", "2", "{\r\n\t\"a\": 1, // one\r\n\t\"b\": 2,\r\n}\r\n"},
		{"{ // none\n}\n", "a", "1", "{ // none\n  \"a\": 1\n}\n"},
		{"{\n  \"a\": [\n    1, // one\n  ]\n}\n", "a", "[2]", "{\n  // one\n  \"a\": [2]\n}\n"},
		{"{\n  \"a\": 1,\n  \"b\": 2\n}\n", "b", "", "{\n  \"a\": 1\n}\n"},
		{"{\n  \"a\": 1, // one\n  \"b\": 2\n}\n", "a", "", "{\n  // one\n  \"b\": 2\n}\n"},
	} {
		if got := string(edit(t, parse(t, c[0]), strings.Split(c[1], "."), c[2]).Bytes()); got != c[3] {
			t.Errorf("got  %q\nwant %q", got, c[3])
		}
	}
	if _, err := parse(t, "// caf\xe9\n{}").With([]string{"a"}, "1"); err == nil {
		t.Error("a comment in another encoding was spoilt")
	}
	if _, err := parse(t, `{"a": 1}`).With([]string{"a", "b"}, "1"); err == nil {
		t.Error("a number was taken for an object")
	}
}

func edit(t *testing.T, file *File, keys []string, value string) *File {
	t.Helper()
	edited, err := file.Without(keys...)
	if value != "" {
		edited, err = file.With(keys, value)
	}
	if err != nil {
		t.Fatalf("%v = %q: %v in:\n%s", keys, value, err, file.Text)
	}
	return edited
}

func TestEditsKeepACommentWhereverItStands(t *testing.T) {
	for _, layout := range []string{`{ "a" : [ 1 , 2 ] , "b" : { } , "c" : 3 }`, "{ \n \"a\" : 1 , \n \"b\" : { \"d\" : 4 , } , \n }"} {
		words := strings.Split(layout, " ")
		for gap := range len(words) + 1 {
			for _, comment := range []string{"/* note, } */", "// note, }\n"} {
				file := parse(t, strings.Join(words[:gap], " ")+comment+strings.Join(words[gap:], " "))
				for _, keys := range [][]string{{"a"}, {"b"}, {"c"}, {"z"}, {"b", "d"}, {"b", "z"}} {
					for _, value := range []string{"", "true"} {
						wantEdited(t, file, keys, value)
					}
				}
			}
		}
	}
}

func wantEdited(t *testing.T, file *File, keys []string, value string) {
	t.Helper()
	edited := edit(t, file, keys, value)
	var got, want map[string]any
	err := errors.Join(json.Unmarshal(edited.JSON, &got), json.Unmarshal(file.JSON, &want))
	holder, last := want, keys[len(keys)-1]
	if len(keys) > 1 {
		holder = want[keys[0]].(map[string]any)
	}
	if holder[last] = true; value == "" {
		delete(holder, last)
	}
	if err != nil || !reflect.DeepEqual(got, want) || strings.Count(edited.Text, "note, }") != 1 {
		t.Errorf("%v = %q turned\n%s\ninto\n%s", keys, value, file.Text, edited.Text)
	}
}

func TestMarkdownFenceIsNamed(t *testing.T) {
	if _, err := Parse("f", []byte("\n```json\n{}\n```\n")); err == nil || !strings.Contains(err.Error(), "f:2:") ||
		!strings.Contains(err.Error(), "code fence") {
		t.Errorf("got %v", err)
	}
}
