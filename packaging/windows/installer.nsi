; Installs for the present user alone, so it needs no administrator. build.py defines VERSION,
; PUBLISHER, APP, ICON, PANEL and INSTALLER. Presets are in $LOCALAPPDATA\scalecalc, which nothing
; here touches.

; NSIS for Windows has only the 32-bit stub; 64-bit Wine alone can run only the other.
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
    Target amd64-unicode
!else
    Target x86-unicode
!endif
SetCompressor /SOLID lzma
SetCompressorDictSize 64
RequestExecutionLevel user
ManifestDPIAware true
Name scalecalc
OutFile "${INSTALLER}"
BrandingText "scalecalc ${VERSION}"

; The folder is fixed, so that removing it can never take other files with it.
!define FOLDER "$LOCALAPPDATA\Programs\scalecalc"
!define WINDOW "${FOLDER}\scalecalc-app.exe"
; Windows has this folder on every user's PATH, so PATH itself needs no edit.
!define COMMANDS "$LOCALAPPDATA\Microsoft\WindowsApps"
!define CLASSES "Software\Classes"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\scalecalc"

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${PANEL}"
!define MUI_WELCOMEPAGE_TEXT "This installs scalecalc ${VERSION} for you alone, and adds it to \
    the Start menu. It needs no administrator.$\n$\nAn earlier version is replaced. Your presets \
    are kept."
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes scalecalc. Your presets, laws and GPUs are kept."
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program cannot be opened for writing.
!macro WaitUntilClosed program
    ${DoWhile} ${FileExists} "${program}"
        ClearErrors
        FileOpen $0 "${program}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL "Close scalecalc first." /SD IDCANCEL IDRETRY`
            Abort
        ${EndIf}
    ${Loop}
!macroend

!macro RemoveApp
    !insertmacro WaitUntilClosed "${WINDOW}"
    !insertmacro WaitUntilClosed "${FOLDER}\scalecalc.exe"
    RMDir /r "${FOLDER}"
!macroend

Section
    !insertmacro RemoveApp ; an older version's libraries must not be loaded
    SetOutPath "${FOLDER}"
    File /r "${APP}\*"
    WriteUninstaller "${FOLDER}\uninstall.exe"

    CreateDirectory "${COMMANDS}"
    FileOpen $0 "${COMMANDS}\scalecalc.cmd" w
    FileWrite $0 '@"%LOCALAPPDATA%\Programs\scalecalc\scalecalc.exe" %*$\r$\n'
    FileClose $0

    SetOutPath "$DOCUMENTS" ; where the app starts, and so where its file dialogs open
    CreateShortcut "$SMPROGRAMS\scalecalc.lnk" "${WINDOW}"

    WriteRegStr HKCU "${CLASSES}\.scalecalc" "" scalecalc.scenario
    WriteRegStr HKCU "${CLASSES}\scalecalc.scenario" "" "scalecalc scenario"
    WriteRegStr HKCU "${CLASSES}\scalecalc.scenario\DefaultIcon" "" "${WINDOW},0"
    WriteRegStr HKCU "${CLASSES}\scalecalc.scenario\shell\open\command" "" '"${WINDOW}" "%1"'
    ${RefreshShellIcons}

    WriteRegStr HKCU "${LISTING}" DisplayName scalecalc
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" DisplayIcon "${WINDOW}"
    WriteRegStr HKCU "${LISTING}" Publisher "${PUBLISHER}"
    WriteRegStr HKCU "${LISTING}" InstallLocation "${FOLDER}"
    WriteRegStr HKCU "${LISTING}" UninstallString '"${FOLDER}\uninstall.exe"'
    WriteRegStr HKCU "${LISTING}" QuietUninstallString '"${FOLDER}\uninstall.exe" /S'
    WriteRegDWORD HKCU "${LISTING}" NoModify 1
    WriteRegDWORD HKCU "${LISTING}" NoRepair 1
    ${GetSize} "${FOLDER}" /S=0K $0 $1 $2
    WriteRegDWORD HKCU "${LISTING}" EstimatedSize $0
SectionEnd

Section Uninstall
    !insertmacro RemoveApp
    Delete "${COMMANDS}\scalecalc.cmd"
    Delete "$SMPROGRAMS\scalecalc.lnk"
    DeleteRegKey HKCU "${CLASSES}\.scalecalc"
    DeleteRegKey HKCU "${CLASSES}\scalecalc.scenario"
    DeleteRegKey HKCU "${LISTING}"
    ${RefreshShellIcons}
SectionEnd
