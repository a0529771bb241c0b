# The .deb, .rpm and .apk. linux.go sets the variables, and runs nfpm in a folder that holds usr/.
name: tabrein
version: ${VERSION}
version_schema: none
arch: ${ARCH}
maintainer: ${MAINTAINER}
license: MIT
section: web
priority: optional
description: |
  browser for coding agents, with guards that hold
  Tabrein gives coding agents a real Chromium, over the Model Context Protocol
  or from a shell. It keeps pages inside an origin allowlist, fills passwords
  that the model never sees, and checks every element again as the input lands.
contents:
  - {src: usr, dst: /usr, type: tree}
rpm:
  buildhost: localhost
# The headless shell comes first, as the smallest and fastest.
overrides:
  deb:
    # The shell does not bring chromium-sandbox, without which Chromium starts for a user who is not root
    # only where that user may make namespaces. Chrome has its own.
    depends:
      - chromium-headless-shell | chromium | google-chrome-stable
      - chromium-sandbox | google-chrome-stable
    recommends: [ca-certificates, fonts-liberation]
    suggests: [chromium]
  rpm:
    # Not every distribution has a Chromium. There, `tabrein setup` downloads one.
    recommends: [(chromium-headless or chromium or google-chrome-stable), ca-certificates, liberation-sans-fonts]
  apk:
    depends: [chromium, ca-certificates-bundle, font-liberation]
