package playwright

import (
	"cmp"

	"github.com/tabrein/tabrein/internal/protocol"
)

func (w *writer) storage() {
	var in protocol.StorageArgs
	w.args(&in)
	w.settle()
	name := quote(*cmp.Or(in.Name, new("")))
	switch {
	case in.Action == "set" && in.Kind == protocol.StorageCookies:
		w.do("context.addCookies([{ name: %s, value: %s, url: new URL('/', %s.url()).href }])", name, quote(*in.Value), w.page)
	case in.Action == "set":
		w.do("%s.evaluate(() => %s.setItem(%s, %s))", w.page, storageOf(in.Kind), name, quote(*in.Value))
	case in.Action == "clear":
		if in.Covers(protocol.StorageCookies) {
			w.line("for (const { name, domain, path } of await context.cookies()) {")
			w.line("  const isOurs = `.${new URL(%s.url()).hostname}`.endsWith(domain.replace(/^\\.?/, '.'));", w.page)
			w.line("  if (isOurs%s) await context.clearCookies({ name, domain, path });", when(in.Name != nil, " && name === "+name))
			w.line("}")
		}
		for _, kind := range []string{protocol.StorageLocal, protocol.StorageSession} {
			if in.Covers(kind) {
				w.do("%s.evaluate(() => %s.%s)", w.page, storageOf(kind), cmp.Or(when(in.Name != nil, "removeItem("+name+")"), "clear()"))
			}
		}
	default:
		w.refuse("a list of what is stored could show secrets")
	}
}

func storageOf(kind string) string {
	return cmp.Or(when(kind == protocol.StorageSession, "sessionStorage"), "localStorage")
}
