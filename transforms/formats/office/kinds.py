"""The parts that scanveil knows, by the kind of relationship that leads to them."""

READ = frozenset(
    """officeDocument core-properties extended-properties extendedProperties custom-properties
    customProperties customXml customXmlProps theme themeOverride styles vmlDrawing comments
    chart chartEx chartUserShapes chartStyle chartColorStyle
    diagramData diagramLayout diagramQuickStyle diagramColors diagramDrawing

    worksheet chartsheet dialogsheet sharedStrings calcChain drawing table tableSingleCells xmlMaps
    queryTable connections externalLink pivotTable pivotCacheDefinition pivotCacheRecords slicer
    slicerCache timeline timelineCache threadedComment person ctrlProp sheetMetadata
    FeaturePropertyBag rdRichValue rdRichValueStructure rdRichValueTypes richValueRel richStyles
    rdArray rdSupportingPropertyBag rdSupportingPropertyBagStructure

    settings webSettings fontTable numbering stylesWithEffects header footer footnotes endnotes
    glossaryDocument commentsExtended commentsIds

    slide slideLayout slideMaster notesSlide notesMaster handoutMaster presProps viewProps
    tableStyles commentAuthors authors tags""".split()
)
"""XML that is edited and stays."""

CONTENT = {
    "image": "an image",
    "vbaProject": "macros",
    "customXml": "custom XML with binary data",
    **dict.fromkeys(("xlMacrosheet", "xlIntlMacrosheet"), "macros"),
    **dict.fromkeys(("oleObject", "package", "aFChunk"), "an embedded file"),
    **dict.fromkeys(("media", "audio", "video"), "a recording"),
}
"""What someone put into the file, so that it is missed if it cannot be scanned."""

DISPENSABLE = {
    "thumbnail": "the thumbnail was removed",
    "printerSettings": "printer settings were removed",
    "origin": "the digital signature was removed",
    "font": "an embedded font was removed",
    "hdphoto": "the unretouched copy of a picture was removed",
    "classificationlabels": "the sensitivity label was removed",
    "namedSheetView": "people's own views of a sheet were removed",
    **dict.fromkeys(
        "people usernames commentsExtensible documenttasks documenttask".split(),
        "the list of co-authors, their reactions or their tasks was removed",
    ),
    **dict.fromkeys(
        "revisionHeaders revisionLog revisionInfo changesInfo".split(),
        "the log of revisions was removed",
    ),
    **dict.fromkeys(
        "intelligence volatileDependencies webextensiontaskpanes keyMapCustomizations".split(),
        "the working state of the editor or its add-ins was removed",
    ),
}
"""The note for each part whose removal loses no content."""
