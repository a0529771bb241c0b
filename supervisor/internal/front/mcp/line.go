package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	// maxLine bounds one message from the client.
	maxLine = 16 << 20
	// maxIDSearch is how far into a bad line its id is looked for.
	maxIDSearch = 4 << 10
)

var errTooLong = fmt.Errorf("the message is over %d MiB; send less at a time", maxLine>>20)

type lineReader struct{ in *bufio.Reader }

func newLineReader(in io.Reader) lineReader { return lineReader{bufio.NewReaderSize(in, 64<<10)} }

// next returns the next line that is not blank. With errTooLong it returns the line's start and end.
func (r lineReader) next() ([]byte, error) {
	for {
		line, err := r.line()
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) > 0 && errors.Is(err, io.EOF) {
			return line, nil
		}
		if len(line) > 0 || err != nil {
			return line, err
		}
	}
}

func (r lineReader) line() (line []byte, err error) {
	tooLong := false
	for {
		chunk, err := r.in.ReadSlice('\n')
		line = append(line, chunk...)
		if tooLong = tooLong || len(line) > maxLine; tooLong {
			line = append(line[:maxIDSearch], line[len(line)-maxIDSearch:]...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case tooLong:
			return line, errTooLong
		default:
			return line, err
		}
	}
}

// diagnose says why a line is no message, without quoting it.
func diagnose(line []byte) (code int, why string) {
	switch {
	case !json.Valid(line):
		return jsonrpc.CodeParseError, "the line is not JSON; send one message a line"
	case line[0] == '[':
		return jsonrpc.CodeInvalidRequest, "only protocol version " + batchVersion + " has batches; send one message a line"
	}
	return jsonrpc.CodeInvalidRequest, `the line is not a JSON-RPC 2.0 message; it needs "jsonrpc", and "method" as a string`
}

// salvageID finds the id of a message that cannot be decoded, so that its sender does not wait for
// ever. Clients write it either before the parameters or last.
func salvageID(line []byte) any {
	if id := firstID(line[:min(len(line), maxIDSearch)]); id != nil {
		return id
	}
	tail := line[max(0, len(line)-maxIDSearch):]
	var last struct{ ID any }
	if i := bytes.LastIndex(tail, []byte(`"id":`)); i > 0 && line[0] == '{' && json.Unmarshal(append([]byte("{"), tail[i:]...), &last) == nil {
		return validID(last.ID)
	}
	return nil
}

func firstID(head []byte) any {
	decoder := json.NewDecoder(bytes.NewReader(head))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return nil
	}
	for {
		var value any
		key, err := decoder.Token()
		if err != nil || decoder.Decode(&value) != nil {
			return nil
		}
		if key == "id" {
			return validID(value)
		}
	}
}

func validID(value any) any {
	id, _ := jsonrpc.MakeID(value)
	return id.Raw()
}

// errorLine is a response whose id, unlike the SDK's, may be null.
func errorLine(id any, code int, message string) []byte {
	line, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "error": map[string]any{"code": code, "message": message}})
	return line
}
