name: unmix
arch: ${GOARCH}
version: ${VERSION}
section: hamradio
maintainer: The unmix authors
license: MIT
description: |
  blind separator for software-defined radio
  Given two or more antennas, unmix parts the stations that share a frequency,
  shows each in a browser and feeds it to a decoder.
depends: [libc6]
recommends: [libhackrf0, librtlsdr0 | librtlsdr2]
suggests: [rtl-433, soapysdr-module-all]
umask: 0o022
contents:
  - { src: "${PROGRAM}", dst: /usr/bin/unmix, expand: true }
  - { src: packaging/unmix.service, dst: /usr/lib/systemd/system/unmix.service }
  - { src: packaging/unmix.default, dst: /etc/default/unmix, type: config|noreplace }
  - { src: dist/stage/man/*, dst: /usr/share/man/man1/ }
  - { src: dist/stage/common/completions/unmix.bash, dst: /usr/share/bash-completion/completions/unmix }
  - { src: dist/stage/common/completions/unmix.fish, dst: /usr/share/fish/vendor_completions.d/unmix.fish }
  - { src: dist/stage/common/completions/unmix.zsh, dst: /usr/share/zsh/vendor-completions/_unmix }
  - { src: LICENSE, dst: /usr/share/doc/unmix/copyright }
  - { src: README.md, dst: /usr/share/doc/unmix/README.md }
  - { src: CHANGELOG.md, dst: /usr/share/doc/unmix/CHANGELOG.md }
  - { src: docs, dst: /usr/share/doc/unmix/docs, type: tree }
  - { src: dist/stage/common/licenses, dst: /usr/share/doc/unmix/licenses, type: tree }
