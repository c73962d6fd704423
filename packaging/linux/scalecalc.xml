<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-scalecalc">
    <comment>scalecalc scenario</comment>
    <sub-class-of type="application/json"/>
    <icon name="scalecalc"/>
    <glob pattern="*.scalecalc"/>
  </mime-type>
</mime-info>
