appId: app.cutpoint.desktop
productName: Cutpoint
copyright: The Cutpoint authors
artifactName: cutpoint-${version}-${os}-${arch}.${ext}
icon: build/icon.png
publish: null
extraMetadata:
  # By this a Linux desktop finds the window's icon.
  desktopName: cutpoint-desktop.desktop
  # A .deb has to name one.
  homepage: file:///opt/Cutpoint/

files:
  - out/{main,preload,renderer,verifier}/**
  - '!out/main/{cli,index}.js'
  - resources/**
  - LICENSE
  # Electron has N-API 10, so it uses the prebuilt SQLite, and needs neither its source nor the one for Node 20.
  - '!node_modules/better-sqlite3-node20'
  - '!node_modules/better-sqlite3/{deps,src}'
  - '!node_modules/@anthropic-ai/sandbox-runtime/vendor/srt-win'
npmRebuild: false

# The engine turns Electron's reading of archives off, and hands paths to Node and to the sandbox. So all that it uses
# lies beside the archive. package.json marks its scripts as modules, and tells it where its own folder is.
asarUnpack:
  - package.json
  - out/main/**
  - '!out/main/desktop.js'
  - out/verifier/**
  - resources/**
  - node_modules/**

electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  grantFileProtocolExtraPrivileges: false
  onlyLoadAppFromAsar: true
  enableEmbeddedAsarIntegrityValidation: true
  # Flipping a fuse breaks the binary's signature, and Apple silicon runs nothing that has a broken one.
  resetAdHocDarwinSignature: true

mac:
  category: public.app-category.developer-tools
  target: [dmg]

win:
  target: [nsis]

linux:
  category: Development
  # The package links its program into /usr/bin, where `cutpoint` is the command line.
  executableName: cutpoint-desktop
  maintainer: The Cutpoint authors
  # An AppImage would mount at a new path each time, and a recorder hook names its script by path.
  # Only the .deb can set up Chromium's sandbox where AppArmor restricts it, as on Ubuntu 24.04.
  target: [deb, tar.gz]

deb:
  recommends: [bubblewrap, socat, git, python3]
