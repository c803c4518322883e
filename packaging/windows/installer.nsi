; The per-user installer. build_windows.py defines VERSION, STAGE, ICON, OUTPUT, COMPRESSOR and
; KILOBYTES. The library is in $LOCALAPPDATA\QBD, which nothing here touches.

Target amd64-unicode
SetCompressor /SOLID ${COMPRESSOR}
!if ${COMPRESSOR} == lzma
  SetCompressorDictSize 64 ; MB. The large libraries repeat themselves over more than the usual 8
!endif
RequestExecutionLevel user
ManifestDPIAware true
ManifestSupportedOS all

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\QBD"
!define STILL_RUNNING 3

Name "QBD"
BrandingText "QBD ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\QBD"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation
AllowSkipFiles off

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEPAGE_TEXT "QBD listens to your music, so that you can find it by describing it.$\n$\nIt is installed for you alone, and needs no administrator and no internet. If you have used QBD before, your library is kept.$\n$\nQBD is free software under the GNU GPL, version 3 or later."
!define MUI_FINISHPAGE_RUN "$INSTDIR\QBD.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your music is not touched, and your library stays in $LOCALAPPDATA\QBD: delete that folder if you do not want it."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A DLL that is in use cannot be opened for writing.
!macro WaitUntilClosed
  ${DoWhile} ${FileExists} "$INSTDIR\runtime\python311.dll"
    ClearErrors
    FileOpen $0 "$INSTDIR\runtime\python311.dll" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "QBD is running. Close it, then choose Retry." /SD IDCANCEL IDCANCEL`
      SetErrorLevel ${STILL_RUNNING}
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro EditPath verb
  ExecWait '"$INSTDIR\runtime\pythonw.exe" "$INSTDIR\runtime\user_path.py" ${verb} "$INSTDIR\bin"'
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

; Only in a folder that is ours: /D= can name any.
!macro RemoveProgram
  ${If} ${FileExists} "$INSTDIR\QBD.exe"
    RMDir /r "$INSTDIR\runtime"
    RMDir /r "$INSTDIR\licences"
    Delete "$INSTDIR\bin\qbd.exe"
    RMDir "$INSTDIR\bin"
    Delete "$INSTDIR\QBD.exe"
  ${EndIf}
!macroend

; Release 0.2.0 downloaded Whisper into the program. It goes to the cache, to be found there.
!macro KeepWhisper
  StrCpy $0 "$INSTDIR\runtime\Lib\site-packages\qbd_desktop\resources\models\whisper-*"
  ${If} ${FileExists} "$0"
    CreateDirectory "$LOCALAPPDATA\qbd\Cache\models"
    CopyFiles /SILENT "$0" "$LOCALAPPDATA\qbd\Cache\models"
  ${EndIf}
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
    MessageBox MB_ICONSTOP "QBD needs Windows 10 or later." /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

Section
  !insertmacro WaitUntilClosed
  !insertmacro KeepWhisper
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${STAGE}/*"
  WriteUninstaller "$INSTDIR\Uninstall.exe"
  CreateShortcut "$SMPROGRAMS\QBD.lnk" "$INSTDIR\QBD.exe" "" "" "" "" "" "Find music by describing it"
  !insertmacro EditPath add
  WriteRegStr HKCU "${ENTRY}" DisplayName "QBD"
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" DisplayIcon "$INSTDIR\QBD.exe"
  WriteRegStr HKCU "${ENTRY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\Uninstall.exe"'
  WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
  WriteRegDWORD HKCU "${ENTRY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro WaitUntilClosed
  !insertmacro EditPath remove
  !insertmacro RemoveProgram
  Delete "$SMPROGRAMS\QBD.lnk"
  DeleteRegKey HKCU "${ENTRY}"
  Delete "$INSTDIR\Uninstall.exe"
  RMDir "$INSTDIR"
SectionEnd
